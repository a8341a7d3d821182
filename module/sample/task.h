/* SPDX-License-Identifier: GPL-2.0 */
/* Whose a recording's sample is. For any context with preemption off, NMIs too. */
#ifndef KPROF_SAMPLE_TASK_H
#define KPROF_SAMPLE_TASK_H

#include <linux/pid_namespace.h>
#include <asm/syscall.h>

#include "sample/cgroup.h"
#include "table/key.h"
#include "arch/syscall.h"

/* All but its cgroup, which must go with a path. */
void identify_task(struct task_identity *identity, struct task_struct *task,
		   struct pid_namespace *namespace);

/* Brings up to date what can still be read of a task that has been unhashed. */
void rename_task(struct task_identity *identity, const struct task_struct *task);

/* Once a task is unhashed, nothing keeps its leader from being freed. */
static inline const struct task_struct *leader_of(const struct task_struct *task)
{
	return pid_alive(task) ? READ_ONCE(task->group_leader) : task;
}

static __always_inline bool same_name(const char *a, const char *b)
{
	return !__builtin_memcmp(a, b, KPROF_COMM_SIZE);
}

/* The task must have the number of the one that the identity was made from. */
static __always_inline bool identity_is_current(const struct task_identity *identity,
						const struct task_struct *task)
{
	const struct task_struct *leader = leader_of(task);

	return identity->start_ns == leader->start_time &&
	       identity->exec_id == (u32)task->self_exec_id &&
	       identity->cgroup == cgroup_id_of(task) && same_name(identity->thread, task->comm) &&
	       same_name(identity->process, leader->comm);
}

/* The one that the task is in, which must be in the kernel. */
static __always_inline union syscall_id syscall_of(struct task_struct *task)
{
	struct pt_regs *regs = user_regs_of(task);
	int number = regs ? arch_syscall_number(task, regs) : -1;

	if (number < 0)
		return (union syscall_id){};
	return (union syscall_id){ .arch = syscall_get_arch(task), .number = number };
}

#endif
