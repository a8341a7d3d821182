// SPDX-License-Identifier: GPL-2.0
/* Copies what identifies a task, so that no key holds a pointer that could go stale. */
#include "sample/task.h"

void identify_task(struct task_identity *identity, struct task_struct *task,
		   struct pid_namespace *namespace)
{
	const struct task_struct *leader = leader_of(task);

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
