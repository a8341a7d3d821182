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

#define DIGITS_3 "[0-9][0-9][0-9]"
#define STAMP_PATTERN ".[0-9][0-9]" DIGITS_3 DIGITS_3 "T" DIGITS_3 DIGITS_3 "." DIGITS_3 "Z"

char *series_path(const char *base)
{
	uint64_t now = clock_ns(CLOCK_REALTIME);
	time_t seconds = now / NS_PER_SECOND;
	char stamp[32];

	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%S", gmtime(&seconds));
	return xasprintf("%s.%s.%03uZ", base, stamp, (unsigned int)(now / NS_PER_MS % 1000));
}

/* The disk space that it takes; 0 if it is not a regular file. */
static uint64_t room_of(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && S_ISREG(status.st_mode) ? status.st_blocks * UINT64_C(512) :
								  0;
}

void series_prune(const char *base, const char *current, uint64_t bytes)
{
	const char *prefix = basename(base);
	char *folder = xasprintf("%.*s.", (int)(prefix - base), base);
	uint64_t used = room_of(current);
	struct dirent **entries = NULL;

	for (int left = scandir(folder, &entries, NULL, alphasort); left-- > 0;
	     free(entries[left])) {
		const char *name = entries[left]->d_name;
		uint64_t room;
		char *path;

		if (!starts_with(name, prefix) || fnmatch(STAMP_PATTERN, name + strlen(prefix), 0))
			continue;
		path = xasprintf("%s%s", base, name + strlen(prefix));
		room = strcmp(path, current) ? room_of(path) : 0;
		used += room;
		if (room && used > bytes && unlink(path))
			log_warning("cannot remove %s: %s; remove it by hand", path,
				    strerror(errno));
		free(path);
	}
	free(entries);
	free(folder);
}
