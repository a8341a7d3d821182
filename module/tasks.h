/* SPDX-License-Identifier: GPL-2.0 */
/* Who a recording's sample belongs to. These are parts of keys, so they have no padding. */
#ifndef KPROF_TASKS_H
#define KPROF_TASKS_H

#include <linux/kprof.h>
#include <linux/pid_namespace.h>

/* As in struct kprof_task_record. */
struct task_identity {
	u32 pid;
	u32 tid;
	u64 start_ns;
	u32 exec_id;
	u32 flags;
	char process[KPROF_COMM_SIZE];
	char thread[KPROF_COMM_SIZE];
};

struct task_activity {
	u32 syscall_arch;
	u32 syscall;

	/*
	 * Code that is newly mapped faults before it runs. So with the thread's count of
	 * faults in the key, a user-mode entry seldom spans two libraries at one address.
	 */
	u64 faults;
};

struct sample_origin {
	struct task_identity task;
	struct task_activity activity;
};

/* These are for any context with preemption off, NMIs too. */
void identify_task(struct task_identity *identity, struct task_struct *task,
		   struct pid_namespace *namespace);

/* Brings up to date what can still be read of a task that has been unhashed. */
void rename_task(struct task_identity *identity, const struct task_struct *task);

/* in_kernel: the task itself is in the kernel. It leaves faults at 0. */
void activity_of(struct task_activity *activity, struct task_struct *task, bool in_kernel);

/* Where the task left user mode, or NULL if it has none. */
struct pt_regs *user_regs_of(struct task_struct *task);

#endif
