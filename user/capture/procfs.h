/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc tells of processes as they are now. One that has gone gives nothing. */
#ifndef KPROF_CAPTURE_PROCFS_H
#define KPROF_CAPTURE_PROCFS_H

#include <stdio.h>

#include "base/vec.h"
#include "capture/events.h"

typedef VEC(uint32_t) pid_list;

/* Adds them to the list. */
void procfs_list_processes(pid_list *pids);

/* Describes a process as if it had just made an exec and all of its mappings, at that time. */
void procfs_scan_process(uint32_t pid, uint64_t time, event_handler *handler, void *context);
void procfs_scan_processes(uint64_t time, event_handler *handler, void *context);

struct process_status {
	char name[64];
	uint32_t process; /* of a thread; its own number for a process */
	uint32_t parent;
	uint32_t inner_pid; /* in its own PID namespace */
	uint32_t user;
};

bool procfs_status(uint32_t pid, struct process_status *status);

struct process_life {
	uint32_t pid, parent;
	uint64_t start_ticks; /* with the number, it identifies the process */
	uint64_t
		start_ns; /* on the kernel's clock; early by up to a tick, and by any suspend since */
	bool ended; /* but not yet waited for */
};

bool procfs_life(uint32_t pid, struct process_life *life);

/* What procfs_scan_process() and procfs_status() do with the files, which stay open. */
bool procfs_parse_maps(FILE *maps, uint32_t pid, uint32_t tid, uint64_t time,
		       event_handler *handler, void *context);
void procfs_parse_status(FILE *file, uint32_t pid, struct process_status *status);

/* This process's arguments as a shell would take them, cut short at 4 KiB. The caller frees it. */
char *procfs_own_command(void);

#endif
