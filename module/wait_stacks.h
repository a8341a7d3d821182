/* SPDX-License-Identifier: GPL-2.0 */
/* The stack of a thread that is leaving the CPU, or is off it. */
#ifndef KPROF_WAIT_STACKS_H
#define KPROF_WAIT_STACKS_H

#include "sample.h"

/* Enough to get from the scheduler to the function that waits. */
#define WAIT_SHORT_DEPTH 10
#define WAIT_FULL_DEPTH 32 /* of the kernel part, and of the user part */

static inline unsigned int wait_stack_depth(bool full)
{
	return full ? 2 * WAIT_FULL_DEPTH : WAIT_SHORT_DEPTH;
}

/* Process context. Exit may be called whether or not init worked. */
int wait_stacks_init(void);
void wait_stacks_exit(void);

/* With interrupts off. The task is the current one, or else cannot run or end meanwhile. */
void wait_stack_walk(struct recorded_key *key, struct task_struct *task, bool full);

#endif
