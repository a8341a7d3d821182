/* SPDX-License-Identifier: GPL-2.0 */
/* A task's v2 cgroup. For any context with interrupts off, NMIs too: RCU keeps it from being freed. */
#ifndef KPROF_SAMPLE_CGROUP_H
#define KPROF_SAMPLE_CGROUP_H

#include <linux/cgroup.h>
#include <linux/kprof.h>

#include "table/paths.h"

#ifdef CONFIG_CGROUPS
static __always_inline struct cgroup *cgroup_of(const struct task_struct *task)
{
	return rcu_dereference_raw(task->cgroups)->dfl_cgrp;
}

static __always_inline u64 cgroup_id_of(const struct task_struct *task)
{
	return cgroup_id(cgroup_of(task));
}

/* The id of the root of the caller's cgroup namespace. Process context. */
u64 cgroup_namespace_root(void);

/* These return the id of the cgroup whose path they took. The path starts from the root's id. */
u64 cgroup_write_path(char path[KPROF_CGROUP_SIZE], const struct task_struct *task, u64 root);
u64 cgroup_note_path(struct cgroup_paths *paths, const struct task_struct *task);
#else
#define cgroup_id_of(task) 0ULL
#define cgroup_namespace_root() 0ULL
#define cgroup_write_path(path, task, root) ((path)[0] = 0)
#define cgroup_note_path(paths, task) 0ULL
#endif

#endif
