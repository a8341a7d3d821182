/* SPDX-License-Identifier: GPL-2.0 */
/* The unwind rules of one process at one time, by address. */
#ifndef KPROF_CAPTURE_PROCESS_CODE_H
#define KPROF_CAPTURE_PROCESS_CODE_H

#include "capture/history.h"
#include "unwind/walk.h"

struct process_code {
	struct code_map map;
	struct history *history;
	uint32_t pid;
	struct raw_task task;
	struct raw_sample when;
};

/* The caller frees it. */
struct process_code *process_code_new(struct history *history);

/* The map holds until the next call. The history must have been advanced past that time. */
struct code_map *process_code_of(struct process_code *code, uint32_t pid,
				 const struct raw_task *task, const struct raw_sample *when);

#endif
