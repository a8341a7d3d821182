// SPDX-License-Identifier: GPL-2.0
/* Copies what identifies a task, so that no key holds a pointer that could go stale. */
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>

#include "compat.h"
#include "tasks.h"

#define NO_USER_MODE (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER | PF_IDLE)

void identify_task(struct task_identity *identity, struct task_struct *task,
		   struct pid_namespace *namespace)
{
	/* Once a task is unhashed, nothing keeps its leader from being freed. */
	const struct task_struct *leader = pid_alive(task) ? READ_ONCE(task->group_leader) : task;

	if (likely(namespace == &init_pid_ns)) {
		identity->pid = task->tgid;
		identity->tid = task->pid;
	} else {
		identity->pid = task_tgid_nr_ns(task, namespace);
		identity->tid = task_pid_nr_ns(task, namespace);
	}
	identity->start_ns = leader->start_time;
	identity->exec_id = task->self_exec_id;
	identity->flags = task->flags & NO_USER_MODE ? KPROF_TASK_KERNEL : 0;
	memcpy(identity->process, leader->comm, sizeof(identity->process));
	memcpy(identity->thread, task->comm, sizeof(identity->thread));
}

void rename_task(struct task_identity *identity, const struct task_struct *task)
{
	identity->exec_id = task->self_exec_id;
	memcpy(identity->thread, task->comm, sizeof(identity->thread));
	if (task->pid == task->tgid)
		memcpy(identity->process, task->comm, sizeof(identity->process));
}

struct pt_regs *user_regs_of(struct task_struct *task)
{
	if (task->flags & NO_USER_MODE || !user_mode(task_pt_regs(task)))
		return NULL;
	return task_pt_regs(task);
}

void activity_of(struct task_activity *activity, struct task_struct *task, bool in_kernel)
{
	struct pt_regs *regs = in_kernel ? user_regs_of(task) : NULL;
	int number = regs ? syscall_get_nr(task, regs) : -1;

	*activity = (struct task_activity){
		.syscall_arch = number < 0 ? 0 : syscall_get_arch(task),
		.syscall = number < 0 ? 0 : number,
	};
}
