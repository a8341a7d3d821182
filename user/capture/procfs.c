// SPDX-License-Identifier: GPL-2.0
/* Reads /proc. */
#include "capture/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

static FILE *open_in_process(uint32_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	return fopen(path, "re");
}

static bool parse_mapping(char *line, struct event *map)
{
	const char *access = strchr(line, ' ');
	unsigned int major, minor;
	int name_at = 0;
	uint64_t end;

	if (!access || strlen(access) < 4 || access[3] != 'x' ||
	    sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &map->start, &end, &map->offset, &major, &minor, &map->inode, &name_at) != 6 ||
	    end <= map->start)
		return false;
	line[strcspn(line, "\n")] = '\0';
	map->size = end - map->start;
	map->device = makedev(major, minor);
	map->name = line[name_at - 1] ? line + name_at : "";
	return true;
}

void procfs_parse_maps(FILE *maps, uint32_t pid, uint64_t time, event_handler *handler,
		       void *context)
{
	struct event map = { EVENT_MAP, time, pid, .build_id = "" };
	bool any = false;
	char *line = NULL;
	size_t room = 0;

	while (getline(&line, &room, maps) > 0) {
		if (!parse_mapping(line, &map))
			continue;
		if (!any)
			handler(context, &(struct event){ EVENT_EXEC, time, pid, .name = "" });
		any = true;
		handler(context, &map);
	}
	free(line);
}

void procfs_scan_process(uint32_t pid, uint64_t time, event_handler *handler, void *context)
{
	FILE *maps = open_in_process(pid, "maps");

	if (!maps)
		return;
	procfs_parse_maps(maps, pid, time, handler, context);
	fclose(maps);
}

void procfs_scan_processes(uint64_t time, event_handler *handler, void *context)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;

	while (proc && (entry = readdir(proc)))
		if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
			procfs_scan_process(strtoul(entry->d_name, NULL, 10), time, handler,
					    context);
	if (proc)
		closedir(proc);
}

void procfs_parse_status(FILE *file, uint32_t pid, struct process_status *status)
{
	char line[512];

	*status = (struct process_status){ .inner_pid = pid };
	while (fgets(line, sizeof(line), file)) {
		if (starts_with(line, "NStgid:"))
			status->inner_pid = strtoul(strrchr(line, '\t') ?: "", NULL, 10);
		else if (starts_with(line, "Name:\t"))
			snprintf(status->name, sizeof(status->name), "%.*s",
				 (int)strcspn(line + 6, "\n"), line + 6);
		else if (sscanf(line, "Tgid: %u", &status->process) != 1 &&
			 sscanf(line, "PPid: %u", &status->parent) != 1)
			sscanf(line, "Uid: %*u %u", &status->user);
	}
}

bool procfs_status(uint32_t pid, struct process_status *status)
{
	FILE *file = open_in_process(pid, "status");

	if (!file)
		return false;
	procfs_parse_status(file, pid, status);
	fclose(file);
	return status->process;
}

/* Anyone can write to /tmp, and an earlier process may have had the same number. */
int procfs_open_jit_map(uint32_t pid, uint64_t start_ns)
{
	uint64_t started =
		(clock_ns(CLOCK_REALTIME) - (clock_ns(CLOCK_MONOTONIC) - start_ns)) / NS_PER_SECOND;
	struct process_status status;
	bool alive = procfs_status(pid, &status);
	struct stat st;
	char path[64];
	int fd;

	if (alive)
		snprintf(path, sizeof(path), "/proc/%u/root/tmp/perf-%u.map", pid,
			 status.inner_pid);
	else
		snprintf(path, sizeof(path), "/tmp/perf-%u.map", pid);
	if (lstat(path, &st) || !S_ISREG(st.st_mode))
		return -1;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return -1;
	if (!fstat(fd, &st) && S_ISREG(st.st_mode) && (uint64_t)st.st_mtime + 1 >= started &&
	    (!alive || !st.st_uid || st.st_uid == status.user))
		return fd;
	close(fd);
	return -1;
}
