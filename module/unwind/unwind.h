/* SPDX-License-Identifier: GPL-2.0 */
/* The stack of a sample or a wait. For any context with interrupts off, NMIs too. */
#ifndef KPROF_UNWIND_UNWIND_H
#define KPROF_UNWIND_UNWIND_H

#include <linux/sched/task_stack.h>

#include "arch/arch.h"

/* Room for what unwind() gives: the kernel's addresses and then the program's, innermost first. */
#define STACK_WORDS (2 * KPROF_MAX_DEPTH)

struct stack_shape {
	u8 kernel_depth, user_depth;
	bool truncated;
};

struct stack_limits {
	u8 kernel_depth, user_depth;
};

/* This module's own frames are left out of the top of a probe's stack. The cache may be NULL. */
struct stack_shape unwind(u64 addresses[STACK_WORDS], const struct stack_top *top,
			  struct stack_limits limits, struct arch_unwind_cache *cache);

#define NO_USER_MODE (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER | PF_IDLE)

/* Where the task left user mode, or NULL if it has none. */
static inline struct pt_regs *user_regs_of(struct task_struct *task)
{
	if (task->flags & NO_USER_MODE || !user_mode(task_pt_regs(task)))
		return NULL;
	return task_pt_regs(task);
}

#endif
