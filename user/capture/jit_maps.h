/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the /tmp/perf-PID.map of a process, in its container if it has one, and after it has ended. */
#ifndef KPROF_CAPTURE_JIT_MAPS_H
#define KPROF_CAPTURE_JIT_MAPS_H

#include "capture/procfs.h"

/* Where a process that has generated code would write its map. */
struct jit_home {
	uint32_t pid;
	struct process_status status;
	int tmp; /* an O_PATH descriptor; -1 if its /tmp is ours */
	bool gone; /* at the last jit_maps_prune() */
};

/* A zeroed one is empty. Each descriptor that it keeps is taken from *spare_fds. */
struct jit_maps {
	VEC(struct jit_home) homes;
};

/* For each mapping of code that is in no file. */
void jit_maps_note(struct jit_maps *maps, uint32_t pid, size_t *spare_fds);

/* The map of the process that started at start_ns, or -1. */
int jit_maps_open(const struct jit_maps *maps, uint32_t pid, uint64_t start_ns);

/* Whether the next jit_maps_prune() will let go of the way to that process's map. */
bool jit_maps_is_leaving(const struct jit_maps *maps, uint32_t pid);

/* After each drain. A process that has ended stays for one more, which has its last samples. */
void jit_maps_prune(struct jit_maps *maps, size_t *spare_fds);

void jit_maps_free(struct jit_maps *maps);

#endif
