// SPDX-License-Identifier: GPL-2.0
/* The kernel's own function for a path takes a lock. None is needed: a v2 cgroup is never renamed. */
#include <linux/nsproxy.h>

#include "compat.h"
#include "sample/cgroup.h"

#define OUTSIDE "/.."
#define CUT "/..."

u64 cgroup_namespace_root(void)
{
	return cgroup_id(current->nsproxy->cgroup_ns->root_cset->dfl_cgrp);
}

static size_t part_length(const struct cgroup *cgroup)
{
	return 1 + strlen(compat_kernfs_name(cgroup->kn));
}

/* Returns its length. One that is too long loses its end. */
static size_t write_path(char *path, struct cgroup *cgroup, u64 root)
{
	const char *ending = "";
	struct cgroup *top;
	size_t length = 0;
	char *at;

	for (top = cgroup; cgroup_id(top) != root && cgroup_parent(top); top = cgroup_parent(top))
		length += part_length(top);
	if (cgroup_id(top) != root) {
		memcpy(path, OUTSIDE, strlen(OUTSIDE));
		length += strlen(OUTSIDE);
	}
	for (; length + sizeof(CUT) > KPROF_CGROUP_SIZE; cgroup = cgroup_parent(cgroup)) {
		length -= part_length(cgroup);
		ending = CUT;
	}
	for (at = path + length; cgroup != top; cgroup = cgroup_parent(cgroup)) {
		size_t part = part_length(cgroup);

		at -= part;
		*at = '/';
		memcpy(at + 1, compat_kernfs_name(cgroup->kn), part - 1);
	}
	return length + strscpy(path + length, length || *ending ? ending : "/", sizeof(CUT));
}

u64 cgroup_write_path(char path[KPROF_CGROUP_SIZE], const struct task_struct *task, u64 root)
{
	struct cgroup *cgroup = cgroup_of(task);

	write_path(path, cgroup, root);
	return cgroup_id(cgroup);
}

static noinline void add_path(struct cgroup_paths *paths, struct path_slot *slot,
			      struct cgroup *cgroup)
{
	char *path = paths->text + paths->used;

	if (paths->count == MOST_PATHS || paths->used + KPROF_CGROUP_SIZE > sizeof(paths->text))
		return;
	*slot = (struct path_slot){ cgroup_id(cgroup), path };
	paths->used += write_path(path, cgroup, paths->root) + 1;
	paths->count++;
}

u64 cgroup_note_path(struct cgroup_paths *paths, const struct task_struct *task)
{
	struct cgroup *cgroup = cgroup_of(task);
	u64 id = cgroup_id(cgroup);
	struct path_slot *slot = paths_slot(paths, id);

	if (unlikely(!slot->id))
		add_path(paths, slot, cgroup);
	return id;
}
