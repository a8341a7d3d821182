/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The paths of the cgroups that a bank's tasks were in, by id. They are copied while the task is
 * there, since a cgroup may be gone by the flush. For one user at a time, in any context.
 */
#ifndef KPROF_TABLE_PATHS_H
#define KPROF_TABLE_PATHS_H

#include <linux/hash.h>
#include <linux/sizes.h>
#include <linux/string.h>

#define PATH_SLOT_BITS 9
#define NR_PATH_SLOTS (1U << PATH_SLOT_BITS)
#define MOST_PATHS (NR_PATH_SLOTS * 3 / 4)

struct path_slot {
	u64 id; /* 0 if the slot is free */
	const char *path;
};

struct cgroup_paths {
	u64 root; /* the id of the cgroup that paths start from */
	unsigned int count, used;
	struct path_slot slots[NR_PATH_SLOTS];
	char text[48 * SZ_1K];
};

/* The one with that id, or else the free one that it would take. */
static inline struct path_slot *paths_slot(struct cgroup_paths *paths, u64 id)
{
	unsigned int i = hash_32(id, PATH_SLOT_BITS);

	while (paths->slots[i].id != id && paths->slots[i].id)
		i = (i + 1) % NR_PATH_SLOTS;
	return &paths->slots[i];
}

/* Empty if there was no room for it. */
static inline const char *paths_find(struct cgroup_paths *paths, u64 id)
{
	return paths_slot(paths, id)->path ?: "";
}

static inline bool paths_half_full(const struct cgroup_paths *paths)
{
	return paths->count > MOST_PATHS / 2 || paths->used > sizeof(paths->text) / 2;
}

static inline void paths_clear(struct cgroup_paths *paths)
{
	if (paths->count)
		memset(paths->slots, 0, sizeof(paths->slots));
	paths->count = paths->used = 0;
}

#endif
