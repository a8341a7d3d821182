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

#include "base/alloc.h"
#include "base/text.h"
#include "capture/kernel_clock.h"

/* For the output, debug files, /proc, and the events of CPUs that come online. */
#define RESERVED_FDS 64

#define CHECKS_AT_ONCE 64

/* How many files, and how many with symbols, may be garbage before they are swept. */
#define SPARE_FILES 1024
#define SPARE_SYMBOLS 32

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

static void set_text(char **text, const char *value)
{
	free(*text);
	*text = xstrdup(value);
}

static struct mapped_file *add_file(struct files *files, const struct event *map,
				    const struct stat *st)
{
	struct mapped_file *file = xmalloc(sizeof(*file));

	*file = (struct mapped_file){ .device = map->device,
				      .inode = map->inode,
				      .st = *st,
				      .path = xstrdup(map->name),
				      .build_id = xstrdup(""),
				      .failure = xstrdup(GONE),
				      .serial = ++files->serials,
				      .fd = -1 };
	vec_push(&files->all, file);
	return file;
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
		set_text(&file->failure, REWRITTEN);
		close(fd);
		return NULL;
	}
	err = object_open(&object, fd, file->path, &files->search);
	if (err) {
		set_text(&file->failure, err->message);
		file->unusable = true;
	}
	error_free(err);
	return object;
}

static void hold(struct files *files, struct mapped_file *file, const char *path)
{
	if (file->fd >= 0 || file->unusable)
		return;
	if (files->spare_fds)
		file->fd = open_same(path, &file->st);
	else
		files->short_of_fds = true;
	if (file->fd >= 0) {
		files->spare_fds--;
		files->pinning |= pins_its_mount(files, file);
		vec_push(&files->held, file);
	}
}

/* At once, so that a file that is lost later can be found elsewhere. */
static void read_build_id(struct files *files, struct mapped_file *file, const char *path)
{
	struct object *object = open_object(files, file,
					    file->fd >= 0 ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) :
							    open_same(path, &file->st));

	if (object)
		set_text(&file->build_id, object_build_id(object));
	file->is_elf = object;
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

/* last is the version that the inode had before, or NULL. */
static struct mapped_file *look_for(struct files *files, const struct event *map,
				    struct file_place place, struct mapped_file *last)
{
	char path[PATH_MAX];
	struct stat st;

	for (enum route route = 0; route < NR_ROUTES; route++) {
		struct mapped_file *file = last;

		if (!find_route(route, place, map->name, path, &st) ||
		    !is_what_was_mapped(route, path, &st, map))
			continue;
		if (!last || !same_content(&st, &last->st))
			file = add_file(files, map, &st);
		file->st = st;
		hold(files, file, path);
		if (file != last)
			read_build_id(files, file, path);
		return file;
	}
	return last && !last->st.st_ino ? last : add_file(files, map, &(struct stat){});
}

/* An inode that is held open cannot have been used again. */
static bool is_unchanged(const struct files *files, struct mapped_file *file)
{
	struct stat st;

	if (file->fd >= 0 && file->checked_in == files->batch)
		return true;
	if (file->fd < 0 || fstat(file->fd, &st) || !same_content(&st, &file->st))
		return false;
	file->checked_in = files->batch;
	return true;
}

/* A 32-bit process has a vDSO of its own, which always lies low. */
static struct mapped_file *add_vdso(struct files *files, const struct event *map)
{
	struct mapped_file *file = add_file(files, map, &(struct stat){});
	struct object *object = NULL;
	struct error *err = map->inode ? object_open_vdso(&object, &files->search) : NULL;

	file->unusable = true;
	set_text(
		&file->failure,
		err ? err->message :
		      "it is the vDSO of another ABI; record with a kprof that is built for that one");
	error_free(err);
	if (object) {
		set_text(&file->build_id, object_build_id(object));
		file->symbols = xmalloc(sizeof(*file->symbols));
		*file->symbols = (struct shared_object){ object, 1 };
		files->loaded++;
	}
	return file;
}

struct wanted {
	const struct files *files;
	uint64_t device, inode;
	const char *path;
};

static inline bool is_file(const void *context, uint32_t index)
{
	const struct wanted *wanted = context;
	const struct mapped_file *file = wanted->files->all.items[index];

	return file->inode == wanted->inode && file->device == wanted->device &&
	       !strcmp(file->path, wanted->path);
}

/* A free slot is counted as taken, so the caller must fill it in. */
static struct index_slot *slot_of(struct files *files, uint64_t device, uint64_t inode,
				  const char *path)
{
	uint32_t hash = hash_bytes((uint64_t[]){ device, inode }, 2 * sizeof(uint64_t));
	struct index_slot *slot;

	if (files->latest.count >= files->latest.nr_slots / 2)
		index_set_grow(&files->latest);
	slot = index_set_probe(&files->latest, hash, is_file,
			       &(struct wanted){ files, device, inode, path });
	files->latest.count += !slot->number;
	slot->hash = hash;
	return slot;
}

static struct mapped_file *note_file(struct files *files, const struct event *map, bool vdso)
{
	const struct file_place place = { map->tid, map->start, map->size };
	struct index_slot *slot = slot_of(files, map->device, map->inode, map->name);
	struct mapped_file *last = slot->number ? files->all.items[slot->number - 1] : NULL;
	struct mapped_file *file = last;

	if (!last || !(vdso || is_unchanged(files, last)))
		file = vdso ? add_vdso(files, map) : look_for(files, map, place, last);
	if (file != last)
		slot->number = files->all.count;
	if (file->unmapped || !file->witness.tid)
		file->witness = place;
	file->unmapped = false;
	if (map->scanned && !vdso && map->pid == (uint32_t)getpid()) {
		add_own_device(files, file->st.st_dev);
		file->own = true;
	}
	return file;
}

/* A JIT may write its code through one mapping of a file, and run it through another. */
static bool holds_generated_code(const struct mapped_file *file)
{
	return !file->is_elf &&
	       (file->unusable || starts_with(file->path, "/memfd:") ||
		starts_with(file->path, "/SYSV") || starts_with(file->path, "/dev/shm/"));
}

struct mapped_file *files_note(struct files *files, const struct event *map)
{
	struct mapped_file *file;

	if (map->name[0] == '[' && !strcmp(map->name, "[vdso]")) {
		struct event vdso = *map;

		vdso.inode = sizeof(void *) == 4 || map->start > UINT32_MAX;
		return note_file(files, &vdso, true);
	}
	if (!map->inode || map->name[0] != '/' || starts_with(map->name, "/dev/zero") ||
	    starts_with(map->name, "/anon_hugepage"))
		file = NULL;
	else
		file = note_file(files, map, false);
	if (file && !holds_generated_code(file)) {
		file->recent = true;
		return file;
	}
	if (map->name[0] != '[' || starts_with(map->name, "[anon"))
		jit_maps_note(&files->jit_maps, map->pid, &files->spare_fds);
	return NULL;
}

static struct shared_object *symbols_of_a_copy(const struct files *files,
					       const struct mapped_file *file)
{
	vec_for_each(other, &files->all)
		if ((*other)->symbols && (*other)->st.st_size == file->st.st_size &&
		    *file->build_id && !strcmp((*other)->build_id, file->build_id))
			return (*other)->symbols;
	return NULL;
}

struct object *files_symbols(struct files *files, struct mapped_file *file, struct file_place place)
{
	struct object *object;

	if (file->symbols || file->unusable)
		return file->symbols ? file->symbols->object : NULL;
	file->symbols = symbols_of_a_copy(files, file);
	if (!file->symbols) {
		object = open_object(files, file, reopen(file, place));
		if (!object)
			return NULL;
		object_load(object);
		file->symbols = xmalloc(sizeof(*file->symbols));
		*file->symbols = (struct shared_object){ object, 0 };
		files->loaded++;
	}
	file->symbols->users++;
	return file->symbols->object;
}

/* A descriptor to read its code from, or -1. The caller closes it, unless it is the file's own. */
static int open_table(struct files *files, struct mapped_file *file, struct file_place place)
{
	int fd = file->fd >= 0 ? file->fd : reopen(file, place);
	struct binary binary;
	struct stat st;

	if (file->table)
		return fd;
	if (file->st.st_ino ?
		    fd >= 0 && !fstat(fd, &st) && same_content(&st, &file->st) &&
			    binary_open_fd(&binary, fcntl(fd, F_DUPFD_CLOEXEC, 0), file->path) :
		    file->symbols && binary_open_vdso(&binary)) {
		file->table = unwind_table_open(&binary, &files->rules);
		files->loaded++;
	}
	return fd;
}

const struct frame_rule *files_rule(struct files *files, struct mapped_file *file,
				    struct file_place place, uint64_t offset, bool is_caller)
{
	int fd = open_table(files, file, place);
	const struct frame_rule *rule =
		file->table ? unwind_table_rule(file->table, fd, offset, is_caller) :
			      rule_of_type(RULE_MISSING);

	if (fd != file->fd)
		close(fd);
	return rule;
}

enum call_type files_call(struct files *files, struct mapped_file *file, struct file_place place,
			  uint64_t offset)
{
	int fd = open_table(files, file, place);
	enum call_type call = file->table ? unwind_table_call(file->table, fd, offset) : CALL_NONE;

	if (fd != file->fd)
		close(fd);
	return call;
}

void files_add_lines(struct files *files, struct mapped_file *file, struct profile *profile,
		     uint32_t image)
{
	struct object *object;

	if (!file->st.st_ino) {
		if (file->symbols)
			object_add_lines(file->symbols->object, profile, image);
		return;
	}
	object = open_object(files, file, reopen(file, file->witness));
	if (object)
		object_add_lines(object, profile, image);
	object_close(object);
}

bool files_can_reopen(const struct files *files, const struct mapped_file *file)
{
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

	vec_for_each(file, &files->held) {
		(*file)->unmapped =
			!(*file)->own && !(*file)->recent && !is_mapped_at(*file, (*file)->witness);
		(*file)->recent = false;
		any |= (*file)->unmapped;
	}
	return any;
}

void files_offer_witness(struct mapped_file *file, struct file_place place)
{
	if (file->unmapped && is_mapped_at(file, place)) {
		file->witness = place;
		file->unmapped = false;
	}
}

void files_close_unmapped(struct files *files)
{
	size_t kept = 0;

	files->pinning = false;
	vec_for_each(each, &files->held) {
		struct mapped_file *file = *each;

		if (!file->unmapped) {
			files->pinning |= pins_its_mount(files, file);
			files->held.items[kept++] = file;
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
	return files->pinning || files->short_of_fds;
}

/* With many files, each call looks at the next few. */
bool files_want_closing(struct files *files)
{
	for (size_t seen = 0, checks = 0; seen < files->held.count && checks < CHECKS_AT_ONCE;
	     seen++) {
		const struct mapped_file *file =
			files->held.items[files->next_check++ % files->held.count];

		if (!pins_its_mount(files, file))
			continue;
		checks++;
		if (!is_mapped_at(file, file->witness))
			return true;
	}
	return files->short_of_fds;
}

bool files_want_sweeping(const struct files *files)
{
	return files->all.count > 2 * files->swept + SPARE_FILES ||
	       files->loaded > files->swept_loaded + SPARE_SYMBOLS;
}

static void free_file(struct files *files, struct mapped_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	if (file->symbols && !--file->symbols->users) {
		object_close(file->symbols->object);
		free(file->symbols);
		files->loaded--;
	}
	files->loaded -= !!file->table;
	unwind_table_close(file->table);
	free(file->path);
	free(file->build_id);
	free(file->failure);
	free(file);
}

void files_sweep(struct files *files)
{
	size_t kept = 0;

	index_set_free(&files->latest);
	vec_for_each(each, &files->all) {
		struct mapped_file *file = *each;

		if (!file->in_use && file->fd < 0) {
			free_file(files, file);
			continue;
		}
		file->in_use = false;
		files->all.items[kept++] = file;
		slot_of(files, file->device, file->inode, file->path)->number = kept;
	}
	files->swept = files->all.count = kept;
	files->swept_loaded = files->loaded;
}

void files_free(struct files *files)
{
	vec_for_each(file, &files->all)
		free_file(files, *file);
	vec_free(&files->all);
	vec_free(&files->held);
	index_set_free(&files->latest);
	intern_free(&files->own_devices);
	intern_free(&files->rules);
	jit_maps_free(&files->jit_maps);
}
