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

/* How to get a program's callers. A task that cannot be copied has its frame pointers followed. */
enum user_way {
	USER_BARE_FRAMES, /* for a recorder that cannot judge them, so this module does */
	USER_FRAMES, /* after a KPROF_FRAME_LINK */
	USER_TICKET, /* it leaves a place for one, which the caller fills */
};

static inline enum user_way user_way_of(u32 config_flags)
{
	if (config_flags & KPROF_CONFIG_COPIES)
		return USER_TICKET;
	return config_flags & KPROF_CONFIG_IDS ? USER_FRAMES : USER_BARE_FRAMES;
}

struct stack_limits {
	u8 kernel_depth, user_depth;
	u8 user_way;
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
