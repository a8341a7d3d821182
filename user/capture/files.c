// SPDX-License-Identifier: GPL-2.0
/* Reaches a mapped file by whichever route still leads to it, and checks that it is the one. */
#include "capture/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define NR_ROUTES 3

static uint32_t entry_for(struct files *files, const void *identity, size_t size,
			  const char *build_id)
{
	uint32_t index = intern_bytes(&files->identities, identity, size);

	if (index == files->entries.count)
		vec_push(
			&files->entries,
			(struct mapped_file){
				.build_id = intern_string(&files->strings, build_id),
				.failure =
					"it was deleted or replaced before it could be opened; give a copy with --symbols",
			});
	return index;
}

/* The mapping itself; the path in the process's own root, as in a container; the path here. */
static bool find_route(const struct event *map, int route, char *path, struct stat *st)
{
	if (route == 0)
		snprintf(path, PATH_MAX, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, map->pid,
			 map->start, map->start + map->size);
	else if (route == 1)
		snprintf(path, PATH_MAX, "/proc/%u/root%s", map->pid, map->name);
	else
		snprintf(path, PATH_MAX, "%s", map->name);
	return !stat(path, st) && S_ISREG(st->st_mode);
}

/* The path may lead elsewhere by now, even to a FIFO or a device, so look before opening. */
static int open_same(const char *path, const struct stat *expected)
{
	int handle = open(path, O_PATH | O_CLOEXEC), fd = -1;
	char link[32];
	struct stat st;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
	if (handle >= 0 && !fstat(handle, &st) && st.st_dev == expected->st_dev &&
	    st.st_ino == expected->st_ino && S_ISREG(st.st_mode))
		fd = open(link, O_RDONLY | O_CLOEXEC);
	if (handle >= 0)
		close(handle);
	return fd;
}

static void try_open(struct files *files, uint32_t index, const char *path, const struct stat *st,
		     const struct event *map)
{
	struct mapped_file *file = &files->entries.items[index];
	int fd = open_same(path, st);
	struct object *object;
	struct error *err;

	if (fd < 0)
		return;
	err = object_open(&object, fd, map->name, &files->search);
	if (err) {
		if (!*map->build_id)
			file->failure = intern_string(&files->strings, err->message);
		error_free(err);
	} else if (*map->build_id && strcmp(map->build_id, object_build_id(object))) {
		object_close(object);
	} else {
		*file = (struct mapped_file){
			object, intern_string(&files->strings, object_build_id(object)), ""
		};
	}
}

static uint32_t note_by_build_id(struct files *files, const struct event *map)
{
	uint32_t index = entry_for(files, map->build_id, strlen(map->build_id), map->build_id);
	char path[PATH_MAX];
	struct stat st;

	for (int route = 0; route < NR_ROUTES && !files->entries.items[index].object; route++)
		if (find_route(map, route, path, &st))
			try_open(files, index, path, &st, map);
	return index;
}

/*
 * An inode can be rewritten or reused, so its size and time are part of the identity. The
 * device is not compared: overlayfs and btrfs give stat() another than the mapping's.
 */
static uint32_t note_by_inode(struct files *files, const struct event *map)
{
	uint64_t identity[5] = { map->device, map->inode };
	char path[PATH_MAX];
	struct stat st;

	for (int route = 0; route < NR_ROUTES; route++) {
		size_t known = files->entries.count;
		uint32_t index;

		if (!find_route(map, route, path, &st) || st.st_ino != map->inode ||
		    (route == NR_ROUTES - 1 && st.st_dev != map->device))
			continue;
		identity[2] = st.st_size;
		identity[3] = st.st_mtim.tv_sec;
		identity[4] = st.st_mtim.tv_nsec;
		index = entry_for(files, identity, sizeof(identity), "");
		if (index == known || !files->entries.items[index].object)
			try_open(files, index, path, &st, map);
		return index;
	}
	return entry_for(files, identity, sizeof(identity), "");
}

/* A 32-bit process has a vDSO of its own, which always lies low. */
static uint32_t note_vdso(struct files *files, const struct event *map)
{
	bool ours = sizeof(void *) == 4 || map->start > UINT32_MAX;
	size_t known = files->entries.count;
	uint32_t index = entry_for(files, &ours, sizeof(ours), "");
	struct mapped_file *file = &files->entries.items[index];
	struct error *err;

	if (index != known)
		return index;
	file->failure =
		"it is the vDSO of another ABI; record with a kprof that is built for that one";
	if (!ours)
		return index;
	err = object_open_vdso(&file->object, &files->search);
	if (err)
		*file = (struct mapped_file){ NULL, file->build_id,
					      intern_string(&files->strings, err->message) };
	else
		*file = (struct mapped_file){ file->object, object_build_id(file->object), "" };
	error_free(err);
	return index;
}

uint32_t files_note(struct files *files, const struct event *map)
{
	if (!strcmp(map->name, "[vdso]"))
		return note_vdso(files, map);
	if (*map->build_id)
		return note_by_build_id(files, map);
	if (!map->inode || map->name[0] != '/' || starts_with(map->name, "/dev/zero") ||
	    starts_with(map->name, "/anon_hugepage"))
		return NO_INDEX;
	return note_by_inode(files, map);
}

void files_free(struct files *files)
{
	vec_for_each(file, &files->entries)
		if (file->object)
			object_close(file->object);
	vec_free(&files->entries);
	intern_free(&files->identities);
	intern_free(&files->strings);
}
