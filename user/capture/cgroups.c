// SPDX-License-Identifier: GPL-2.0
/* Checks a path against the cgroup2 file system, and matches tasks' paths against it. */
#include "capture/cgroups.h"

#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"

static bool is_under(const char *path, const char *folder)
{
	return starts_with(path, folder) && strchr("/", path[strlen(folder)]);
}

/* The first, unless that path is in another. NULL if there is none; the caller frees it. */
static char *find_mount(const char *path)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *found = NULL;

	while (mounts && (mount = getmntent(mounts))) {
		if (strcmp(mount->mnt_type, "cgroup2") ||
		    (found && !is_under(path, mount->mnt_dir)))
			continue;
		free(found);
		found = xstrdup(mount->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

struct error *cgroups_add(cgroup_list *cgroups, const char *path)
{
	char *mount = find_mount(path), *joined, *real;
	struct error *err = NULL;
	struct stat st;

	if (!mount)
		return error_new(
			"--cgroup needs cgroup v2, which is not mounted; run 'mount -t cgroup2 none /sys/fs/cgroup', or use -p");
	joined = is_under(path, mount) ? xstrdup(path) : xasprintf("%s/%s", mount, path);
	real = realpath(joined, NULL);
	if (*path && real && is_under(real, mount) && !stat(real, &st) && S_ISDIR(st.st_mode))
		vec_push(cgroups, xstrdup(real + strlen(mount)));
	else
		err = error_new(
			"there is no cgroup '%s'; give a folder in %s, or the path that /proc/PID/cgroup has after 0::",
			path, mount);
	free(real);
	free(joined);
	free(mount);
	return err;
}

void cgroups_free(cgroup_list *cgroups)
{
	vec_for_each(path, cgroups)
		free(*path);
	vec_free(cgroups);
}

bool cgroups_hold(const cgroup_list *cgroups, const char *path)
{
	vec_for_each(cgroup, cgroups)
		if (is_under(path, *cgroup) && !is_under(path, "/.."))
			return true;
	return false;
}
