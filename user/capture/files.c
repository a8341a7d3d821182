// SPDX-License-Identifier: GPL-2.0
/* Reaches a mapped file by whichever route still leads to it, and checks that it is the one. */
#include "capture/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
#include "capture/kernel_clock.h"

/* For the output, debug files, /proc, and the events of CPUs that come online. */
#define RESERVED_FDS 64

#define CHECKS_AT_ONCE 64

#define GONE "it was deleted or replaced before it could be opened; give a copy with --symbols"
#define REWRITTEN \
	"the file was rewritten while it was in use; give a copy of the build that ran with --symbols"

enum route {
	ROUTE_MAPPING,
	ROUTE_ITS_ROOT, /* as in a container */
	ROUTE_OUR_ROOT,
	NR_ROUTES
};

static void add_own_device(struct files *files, dev_t device)
{
	intern_bytes(&files->own_devices, &device, sizeof(device));
}

static bool pins_its_mount(const struct files *files, const struct mapped_file *file)
{
	return intern_find(&files->own_devices, &file->st.st_dev, sizeof(dev_t)) == NO_INDEX;
}

void files_claim_descriptors(struct files *files)
{
	DIR *open_now = opendir("/proc/self/fd");
	size_t used = RESERVED_FDS;
	struct rlimit limit;
	struct stat st;

	while (open_now && readdir(open_now))
		used++;
	if (open_now)
		closedir(open_now);
	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur > used)
		files->spare_fds = MIN(limit.rlim_cur - used, INT_MAX);
	if (!stat("/", &st))
		add_own_device(files, st.st_dev);
}

static bool find_route(enum route route, struct file_place place, const char *name, char *path,
		       struct stat *st)
{
	if (route == ROUTE_MAPPING)
		snprintf(path, PATH_MAX, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, place.tid,
			 place.start, place.start + place.size);
	else if (route == ROUTE_ITS_ROOT)
		snprintf(path, PATH_MAX, "/proc/%u/root%s", place.tid, name);
	else
		snprintf(path, PATH_MAX, "%s", name);
	return !stat(path, st) && S_ISREG(st->st_mode);
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool same_content(const struct stat *a, const struct stat *b)
{
	return a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
	       a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* The path may lead elsewhere by now, even to a FIFO or a device, so look before opening. */
static int open_same(const char *path, const struct stat *expected)
{
	int handle = open(path, O_PATH | O_CLOEXEC), fd = -1;
	char link[32];
	struct stat st;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
	if (handle >= 0 && !fstat(handle, &st) && same_inode(&st, expected) && S_ISREG(st.st_mode))
		fd = open(link, O_RDONLY | O_CLOEXEC);
	if (handle >= 0)
		close(handle);
	return fd;
}

/* A new descriptor, or -1. */
static int reopen(const struct mapped_file *file, struct file_place place)
{
	char path[PATH_MAX];
	struct stat st;

	if (file->fd >= 0)
		return fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	for (enum route route = 0; route < NR_ROUTES && !file->unusable; route++)
		if (find_route(route, place, file->path, path, &st) && same_inode(&st, &file->st))
			return open_same(path, &st);
	return -1;
}

static void set_content(struct files *files, struct mapped_file *file, const char *build_id)
{
	uint64_t key[] = { (uintptr_t)intern_string(&files->strings, build_id),
			   *build_id ? file->st.st_size : file - files->entries.items };

	file->build_id = intern_string(&files->strings, build_id);
	file->content = intern_bytes(&files->contents, key, sizeof(key));
	if (file->content == files->objects.count)
		vec_push(&files->objects, NULL);
}

static uint32_t entry_for(struct files *files, const struct event *map, const struct stat *st)
{
	uint64_t identity[] = { map->device, map->inode, st->st_size, st->st_mtim.tv_sec,
				st->st_mtim.tv_nsec };
	uint32_t index = intern_bytes(&files->identities, identity, sizeof(identity));

	if (index < files->entries.count)
		return index;
	vec_push(&files->entries,
		 (struct mapped_file){ .fd = -1,
				       .st = *st,
				       .path = intern_string(&files->strings, map->name),
				       .failure = GONE });
	set_content(files, &files->entries.items[index], "");
	return index;
}

/* Takes the descriptor over. NULL after a failure, which the file then explains. */
static struct object *open_object(struct files *files, struct mapped_file *file, int fd)
{
	struct object *object;
	struct error *err;
	struct stat st;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &st) || !same_content(&st, &file->st)) {
		file->failure = REWRITTEN;
		close(fd);
		return NULL;
	}
	err = object_open(&object, fd, file->path, &files->search);
	if (err) {
		file->failure = intern_string(&files->strings, err->message);
		file->unusable = true;
	}
	error_free(err);
	return object;
}

/* The build ID is read at once, so that a file that is lost later can be found elsewhere. */
static void hold(struct files *files, uint32_t index, const char *path, const struct stat *st,
		 bool is_new)
{
	struct mapped_file *file = &files->entries.items[index];
	struct object *object;

	file->st = *st;
	if (file->fd >= 0 || file->unusable)
		return;
	if (files->spare_fds)
		file->fd = open_same(path, st);
	else
		files->short_of_fds = true;
	if (file->fd >= 0) {
		files->spare_fds--;
		vec_push(&files->held, index);
	}
	object = is_new ? open_object(files, file, open_same(path, st)) : NULL;
	if (object)
		set_content(files, file, object_build_id(object));
	object_close(object);
}

/* A scan of /proc describes the present, whatever time its events have. */
static bool is_since(const struct timespec *stamp, const struct event *map)
{
	uint64_t ns = stamp->tv_sec * NS_PER_SECOND + stamp->tv_nsec;

	return !map->scanned && ns > kernel_clock_to(CLOCK_REALTIME, map->time) &&
	       ns <= clock_ns(CLOCK_REALTIME);
}

static bool links_to(const char *link, const char *name)
{
	char target[PATH_MAX];
	ssize_t length = readlink(link, target, sizeof(target));

	return length == (ssize_t)strlen(name) && !memcmp(target, name, length);
}

/*
 * Since the event, the inode may have been rewritten, or freed and used again. overlayfs and btrfs
 * give stat() another device than the mapping's, and overlayfs may give it another inode.
 */
static bool is_what_was_mapped(enum route route, const char *path, const struct stat *st,
			       const struct event *map)
{
	if (route == ROUTE_MAPPING && st->st_ino == map->inode)
		return !is_since(&st->st_mtim, map);
	if (is_since(&st->st_ctim, map))
		return false;
	if (route == ROUTE_MAPPING)
		return links_to(path, map->name);
	return st->st_ino == map->inode && (route == ROUTE_ITS_ROOT || st->st_dev == map->device);
}

static uint32_t look_for(struct files *files, const struct event *map, struct file_place place)
{
	char path[PATH_MAX];
	struct stat st;

	for (enum route route = 0; route < NR_ROUTES; route++) {
		size_t known = files->entries.count;
		uint32_t index;

		if (!find_route(route, place, map->name, path, &st) ||
		    !is_what_was_mapped(route, path, &st, map))
			continue;
		index = entry_for(files, map, &st);
		hold(files, index, path, &st, index == known);
		return index;
	}
	return entry_for(files, map, &(struct stat){});
}

/* An inode that is held open cannot have been used again. */
static bool is_still_held(const struct files *files, uint32_t index)
{
	const struct mapped_file *file = index == NO_INDEX ? NULL : &files->entries.items[index];
	struct stat st;

	return file && file->fd >= 0 && !fstat(file->fd, &st) && same_content(&st, &file->st);
}

static uint32_t note_file(struct files *files, const struct event *map)
{
	const struct file_place place = { map->tid, map->start, map->size };
	uint32_t inode = intern_bytes(&files->inodes, (uint64_t[]){ map->device, map->inode },
				      2 * sizeof(uint64_t));
	struct mapped_file *file;

	if (inode == files->latest.count)
		vec_push(&files->latest, NO_INDEX);
	if (!is_still_held(files, files->latest.items[inode]))
		files->latest.items[inode] = look_for(files, map, place);
	file = &files->entries.items[files->latest.items[inode]];
	if (file->unmapped || !file->witness.tid)
		file->witness = place;
	file->unmapped = false;
	if (map->scanned && map->pid == (uint32_t)getpid())
		add_own_device(files, file->st.st_dev);
	return files->latest.items[inode];
}

/* A 32-bit process has a vDSO of its own, which always lies low. */
static uint32_t note_vdso(struct files *files, const struct event *map)
{
	bool ours = sizeof(void *) == 4 || map->start > UINT32_MAX;
	size_t known = files->entries.count;
	uint32_t index = entry_for(files, map, &(struct stat){ .st_size = 1 + ours });
	struct mapped_file *file = &files->entries.items[index];
	struct error *err;

	if (index != known)
		return index;
	file->unusable = true;
	file->failure =
		"it is the vDSO of another ABI; record with a kprof that is built for that one";
	if (!ours)
		return index;
	err = object_open_vdso(&files->objects.items[file->content], &files->search);
	if (err)
		file->failure = intern_string(&files->strings, err->message);
	else
		file->build_id = object_build_id(files_object(files, index));
	error_free(err);
	return index;
}

uint32_t files_note(struct files *files, const struct event *map)
{
	if (!strcmp(map->name, "[vdso]"))
		return note_vdso(files, map);
	if (!map->inode || map->name[0] != '/' || starts_with(map->name, "/dev/zero") ||
	    starts_with(map->name, "/anon_hugepage"))
		return NO_INDEX;
	return note_file(files, map);
}

void files_load(struct files *files, uint32_t index, struct file_place place)
{
	struct mapped_file *file = &files->entries.items[index];
	struct object **object = &files->objects.items[file->content];

	if (*object || file->unusable)
		return;
	*object = open_object(files, file, reopen(file, place));
	if (*object)
		object_load(*object);
}

void files_add_lines(struct files *files, uint32_t index, struct profile *profile, uint32_t image)
{
	struct mapped_file copy = files->entries.items[index];
	struct object *object;

	if (!copy.st.st_ino) {
		if (files_object(files, index))
			object_add_lines(files_object(files, index), profile, image);
		return;
	}
	object = open_object(files, &copy, reopen(&copy, copy.witness));
	if (object)
		object_add_lines(object, profile, image);
	object_close(object);
}

bool files_can_reopen(const struct files *files, uint32_t index)
{
	const struct mapped_file *file = &files->entries.items[index];
	struct stat st;

	return !pins_its_mount(files, file) && !stat(file->path, &st) && same_inode(&st, &file->st);
}

static bool is_mapped_at(const struct mapped_file *file, struct file_place place)
{
	char path[PATH_MAX];
	struct stat st;

	return find_route(ROUTE_MAPPING, place, "", path, &st) && st.st_ino == file->st.st_ino;
}

bool files_find_unmapped(struct files *files)
{
	bool any = false;

	vec_for_each(index, &files->held) {
		struct mapped_file *file = &files->entries.items[*index];

		file->unmapped = !is_mapped_at(file, file->witness);
		any |= file->unmapped;
	}
	return any;
}

void files_offer_witness(struct files *files, uint32_t index, struct file_place place)
{
	struct mapped_file *file = &files->entries.items[index];

	if (file->unmapped && is_mapped_at(file, place)) {
		file->witness = place;
		file->unmapped = false;
	}
}

void files_close_unmapped(struct files *files)
{
	size_t kept = 0;

	vec_for_each(index, &files->held) {
		struct mapped_file *file = &files->entries.items[*index];

		if (!file->unmapped) {
			files->held.items[kept++] = *index;
			continue;
		}
		close(file->fd);
		file->fd = -1;
		file->witness.tid = 0;
		file->unmapped = false;
		files->spare_fds++;
	}
	files->held.count = kept;
	files->short_of_fds = false;
}

bool files_need_watching(const struct files *files)
{
	vec_for_each(index, &files->held)
		if (pins_its_mount(files, &files->entries.items[*index]))
			return true;
	return files->short_of_fds;
}

/* With many files, each call looks at the next few. */
bool files_want_closing(struct files *files)
{
	for (size_t seen = 0, checks = 0; seen < files->held.count && checks < CHECKS_AT_ONCE;
	     seen++) {
		uint32_t index = files->held.items[files->next_check++ % files->held.count];
		const struct mapped_file *file = &files->entries.items[index];

		if (!pins_its_mount(files, file))
			continue;
		checks++;
		if (!is_mapped_at(file, file->witness))
			return true;
	}
	return files->short_of_fds;
}

void files_free(struct files *files)
{
	vec_for_each(index, &files->held)
		close(files->entries.items[*index].fd);
	vec_for_each(object, &files->objects)
		object_close(*object);
	vec_free(&files->held);
	vec_free(&files->objects);
	vec_free(&files->latest);
	vec_free(&files->entries);
	intern_free(&files->identities);
	intern_free(&files->inodes);
	intern_free(&files->contents);
	intern_free(&files->own_devices);
	intern_free(&files->strings);
}
