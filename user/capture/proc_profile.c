// SPDX-License-Identifier: GPL-2.0
/* Opens and resets /proc/profile. */
#include "capture/proc_profile.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const struct stat *st)
{
	struct stat real;

	return !stat(PROC_PROFILE_PATH, &real) && real.st_dev == st->st_dev &&
	       real.st_ino == st->st_ino;
}

bool names_proc_profile(const char *path)
{
	struct stat st;

	return !strcmp(path, PROC_PROFILE_PATH) || (!stat(path, &st) && is_same_file(&st));
}

bool is_proc_profile(int fd)
{
	struct stat st;

	return !fstat(fd, &st) && is_same_file(&st);
}

struct error *proc_profile_open(int flags, int *fd)
{
	*fd = open(PROC_PROFILE_PATH, flags | O_CLOEXEC);
	if (*fd >= 0)
		return NULL;
	if (errno == ENOENT)
		return error_new(
			"there is no " PROC_PROFILE_PATH
			"; boot with profile=2, or run 'insmod kprof.ko' and read /dev/kprof");
	return error_from_errno(errno, "open", PROC_PROFILE_PATH);
}

struct error *proc_profile_reset(int fd, uint32_t multiplier)
{
	/* The kernel takes a write of just four bytes as the multiplier. */
	if (write(fd, &multiplier, multiplier ? sizeof(multiplier) : 1) >= 0)
		return NULL;
	if (multiplier && errno == EINVAL)
		return error_new("this kernel refuses the multiplier %u for " PROC_PROFILE_PATH
				 "; run 'insmod kprof.ko', whose rate can be set",
				 multiplier);
	return error_from_errno(errno, "write to", PROC_PROFILE_PATH);
}
