// SPDX-License-Identifier: GPL-2.0
/* Anyone can write to /tmp, so a map must be a plain file, of root or the process's user, and new. */
#include "capture/jit_maps.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/kernel_clock.h"

static const struct jit_home *home_of(const struct jit_maps *maps, uint32_t pid)
{
	vec_for_each(home, &maps->homes)
		if (home->pid == pid)
			return home;
	return NULL;
}

static int open_tmp(uint32_t pid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%u/root/tmp", pid);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static bool is_our_tmp(int fd)
{
	struct stat ours, theirs;

	return !stat("/tmp", &ours) && !fstat(fd, &theirs) && ours.st_dev == theirs.st_dev &&
	       ours.st_ino == theirs.st_ino;
}

void jit_maps_note(struct jit_maps *maps, uint32_t pid, size_t *spare_fds)
{
	struct jit_home home = { .pid = pid };

	if (!*spare_fds || home_of(maps, pid) || !procfs_status(pid, &home.status))
		return;
	home.tmp = open_tmp(pid);
	if (home.tmp < 0)
		return;
	if (is_our_tmp(home.tmp)) {
		close(home.tmp);
		home.tmp = -1;
	}
	*spare_fds -= home.tmp >= 0;
	vec_push(&maps->homes, home);
}

/* status is NULL if nothing is known of the process. */
static int open_map(int tmp, uint32_t pid, const struct process_status *status, uint64_t start_ns)
{
	uint64_t started = kernel_clock_to(CLOCK_REALTIME, start_ns) / NS_PER_SECOND;
	struct stat st;
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "%sperf-%u.map", tmp < 0 ? "/tmp/" : "",
		 status ? status->inner_pid : pid);
	if (fstatat(tmp, path, &st, AT_SYMLINK_NOFOLLOW) || !S_ISREG(st.st_mode))
		return -1;
	fd = openat(tmp, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return -1;
	if (!fstat(fd, &st) && S_ISREG(st.st_mode) && (uint64_t)st.st_mtime + 1 >= started &&
	    (!status || !st.st_uid || st.st_uid == status->user))
		return fd;
	close(fd);
	return -1;
}

int jit_maps_open(const struct jit_maps *maps, uint32_t pid, uint64_t start_ns)
{
	const struct jit_home *home = home_of(maps, pid);
	struct process_status status;
	int tmp = procfs_status(pid, &status) ? open_tmp(pid) : -1, fd;

	if (tmp < 0)
		return open_map(home ? home->tmp : -1, pid, home ? &home->status : NULL, start_ns);
	fd = open_map(tmp, pid, &status, start_ns);
	close(tmp);
	return fd;
}

bool jit_maps_is_leaving(const struct jit_maps *maps, uint32_t pid)
{
	const struct jit_home *home = home_of(maps, pid);

	return home && home->gone;
}

void jit_maps_prune(struct jit_maps *maps, size_t *spare_fds)
{
	size_t kept = 0;

	vec_for_each(home, &maps->homes) {
		if (!home->gone) {
			home->gone = !procfs_life(home->pid, &(struct process_life){});
			maps->homes.items[kept++] = *home;
		} else if (home->tmp >= 0) {
			close(home->tmp);
			++*spare_fds;
		}
	}
	maps->homes.count = kept;
}

void jit_maps_free(struct jit_maps *maps)
{
	vec_for_each(home, &maps->homes)
		if (home->tmp >= 0)
			close(home->tmp);
	vec_free(&maps->homes);
}
