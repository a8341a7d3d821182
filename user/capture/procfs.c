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

#include "base/text.h"
#include "capture/kernel_clock.h"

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

bool procfs_parse_maps(FILE *maps, uint32_t pid, uint32_t tid, uint64_t time,
		       event_handler *handler, void *context)
{
	struct event map = {
		.type = EVENT_MAP, .time = time, .pid = pid, .tid = tid, .scanned = true
	};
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
	return any;
}

/* The next entry that is a process or a thread, or 0. The folder may be NULL. */
static uint32_t next_number(DIR *folder)
{
	const struct dirent *entry;

	while (folder && (entry = readdir(folder)))
		if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
			return strtoul(entry->d_name, NULL, 10);
	return 0;
}

static bool scan_thread(uint32_t pid, uint32_t tid, uint64_t time, event_handler *handler,
			void *context)
{
	FILE *maps = open_in_process(tid, "maps");
	bool any = maps && procfs_parse_maps(maps, pid, tid, time, handler, context);

	if (maps)
		fclose(maps);
	return any;
}

/* A process whose main thread has exited shows its mappings only through the others. */
void procfs_scan_process(uint32_t pid, uint64_t time, event_handler *handler, void *context)
{
	char path[64];
	struct stat st;
	DIR *threads;

	if (scan_thread(pid, pid, time, handler, context))
		return;
	snprintf(path, sizeof(path), "/proc/%u/task", pid);

	/* The folder has a link for each thread, and two more. This spares the kernel's threads. */
	threads = !stat(path, &st) && st.st_nlink > 3 ? opendir(path) : NULL;
	for (uint32_t tid; (tid = next_number(threads));)
		if (tid != pid && scan_thread(pid, tid, time, handler, context))
			break;
	if (threads)
		closedir(threads);
}

void procfs_list_processes(pid_list *pids)
{
	DIR *proc = opendir("/proc");

	for (uint32_t pid; (pid = next_number(proc));)
		vec_push(pids, pid);
	if (proc)
		closedir(proc);
}

void procfs_scan_processes(uint64_t time, event_handler *handler, void *context)
{
	pid_list pids = {};

	procfs_list_processes(&pids);
	vec_for_each(pid, &pids)
		procfs_scan_process(*pid, time, handler, context);
	vec_free(&pids);
}

/* The name comes second, and may hold any byte. */
bool procfs_life(uint32_t pid, struct process_life *life)
{
	FILE *file = open_in_process(pid, "stat");
	char line[1024] = "", state;
	uint64_t ticks, boot_ns;
	unsigned int threads;
	const char *rest;

	if (!file)
		return false;
	rest = fread(line, 1, sizeof(line) - 1, file) ? strrchr(line, ')') : NULL;
	fclose(file);
	if (!rest ||
	    sscanf(rest,
		   ") %c %u %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %u %*s %" SCNu64,
		   &state, &life->parent, &threads, &ticks) != 4)
		return false;
	boot_ns = ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
	life->pid = pid;
	life->start_ticks = ticks;
	life->start_ns = MAX((int64_t)(boot_ns - kernel_clock_to(CLOCK_BOOTTIME, 0)), 0);
	life->ended = state == 'Z' && threads <= 1;
	return true;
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

char *procfs_own_command(void)
{
	int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	char words[4097] = "", *line = NULL;
	ssize_t size = read(fd, words, sizeof(words) - 1);

	close(fd);
	append(&line, "kprof");
	for (const char *word = words + strlen(words) + 1; word < words + size;
	     word += strlen(word) + 1)
		append_word(&line, word);
	return line;
}
