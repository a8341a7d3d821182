/* SPDX-License-Identifier: GPL-2.0 */
/* Copies a thread's user registers and the used part of its stack, for the recorder to unwind. */
#ifndef KPROF_SAMPLE_COPY_H
#define KPROF_SAMPLE_COPY_H

#include <linux/kprof.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>

struct stack_span {
	unsigned long from, to;
};

struct copy_plan {
	struct task_struct *task;
	struct mm_struct *mm;
	struct pt_regs *regs;
	struct stack_span used; /* from the stack pointer */
	struct stack_span interrupted; /* on a signal stack: the end of the usual one; else empty */
	unsigned long stack_end; /* or 0 */
};

/* For the current task, these two work in any context. The first returns the most bytes that the second will write. */
u32 copy_plan(struct copy_plan *plan, struct task_struct *task, struct mm_struct *mm,
	      struct pt_regs *regs);

/* Returns the copy's size. Unless the task is the current one, the caller holds its mmap_lock. */
u32 copy_fill(struct kprof_copy *copy, const struct copy_plan *plan, u64 ticket,
	      struct pid_namespace *namespace);

/* It stays the same for as long as the task stays off the CPU. */
static inline u64 sleeper_ticket(const struct task_struct *task)
{
	return KPROF_FRAME_TICKET | KPROF_TICKET_SLEEPER |
	       (u32)(READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw));
}

/* Process context. It waits for nothing of the thread's, which could be stuck. */
int copy_sleeper(const struct kprof_sleeper *request);

#endif
