// SPDX-License-Identifier: GPL-2.0
/* Names the files of a series, and keeps them within their room. It removes no other file. */
#include "cli/series.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/vec.h"

/* Of a file's time, on FAT. */
#define COARSEST_SECONDS 2

#define DIGITS_3 "[0-9][0-9][0-9]"
#define STAMP_PATTERN ".[0-9][0-9]" DIGITS_3 DIGITS_3 "T" DIGITS_3 DIGITS_3 "." DIGITS_3 "Z"

/* A board with no battery boots at the same time each day, so a name may be taken. */
char *series_path(const char *base)
{
	for (uint64_t now = clock_ns(CLOCK_REALTIME);; now += NS_PER_MS) {
		time_t seconds = now / NS_PER_SECOND;
		char stamp[32], *path;

		strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%S", gmtime(&seconds));
		path = xasprintf("%s.%s.%03uZ", base, stamp,
				 (unsigned int)(now / NS_PER_MS % 1000));
		if (access(path, F_OK))
			return path;
		free(path);
	}
}

struct part {
	char *path;
	struct timespec written;
	uint64_t room; /* on the disk */
};

typedef VEC(struct part) part_list;

static int compare_times(const struct timespec *a, const struct timespec *b)
{
	return COMPARE(a->tv_sec, b->tv_sec) ?: COMPARE(a->tv_nsec, b->tv_nsec);
}

static int newest_first(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return compare_times(&b->written, &a->written) ?: strcmp(b->path, a->path);
}

/* Takes the path over. False unless it is a regular file. */
static bool find_part(struct part *part, char *path)
{
	struct stat status;

	if (lstat(path, &status) || !S_ISREG(status.st_mode)) {
		free(path);
		return false;
	}
	*part = (struct part){ path, status.st_mtim, status.st_blocks * UINT64_C(512) };
	return true;
}

static void list_others(part_list *parts, const char *base, const char *current)
{
	const char *prefix = last_component(base);
	char *path = xasprintf("%.*s.", (int)(prefix - base), base);
	DIR *folder = opendir(path);
	const struct dirent *entry;
	struct part part;

	while (folder && (entry = readdir(folder))) {
		const char *name = entry->d_name;

		if (starts_with(name, prefix) &&
		    !fnmatch(STAMP_PATTERN, name + strlen(prefix), 0) &&
		    strcmp(name, last_component(current)) &&
		    find_part(&part, xasprintf("%s%s", base, name + strlen(prefix))))
			vec_push(parts, part);
	}
	if (folder)
		closedir(folder);
	free(path);
	vec_sort(parts, newest_first);
}

/* Names follow the wall clock, which can step back. So the times of modification keep the order. */
static void keep_order(const struct part *current, const struct part *newest)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT },
				     { .tv_sec = newest->written.tv_sec + COARSEST_SECONDS } };

	if (newest_first(current, newest) > 0)
		utimensat(AT_FDCWD, current->path, times, AT_SYMLINK_NOFOLLOW);
}

void series_prune(const char *base, const char *current, uint64_t bytes)
{
	struct part written = {};
	part_list others = {};
	uint64_t used;

	list_others(&others, base, current);
	if (find_part(&written, xstrdup(current)) && others.count)
		keep_order(&written, &others.items[0]);
	used = written.room;
	vec_for_each(part, &others) {
		used += part->room;
		if (used > bytes && unlink(part->path))
			log_warning("cannot remove %s: %s; remove it by hand", part->path,
				    strerror(errno));
		free(part->path);
	}
	vec_free(&others);
	free(written.path);
}
