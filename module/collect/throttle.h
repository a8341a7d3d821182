/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How long runnable threads are kept off the CPU by their cgroup's quota. Apart from the first two,
 * the functions are for interrupts off, and the caller serialises those on one entry.
 */
#ifndef KPROF_COLLECT_THROTTLE_H
#define KPROF_COLLECT_THROTTLE_H

#include <linux/list.h>
#include <linux/sched.h>

/* A zeroed one is in no queue. While it is in one, the queue's lock guards all but that pointer. */
struct queue_entry {
	struct queue *queue;
	struct list_head node;
	const struct task_struct *task;
	u64 since_ns; /* 0 unless it is throttled */
	u64 throttled_ns;
};

int throttle_start(void);
void throttle_stop(void);

/* The task is waiting for its CPU, and must be removed when it gets one. Returns whether it is throttled. */
bool throttle_add(struct queue_entry *entry, const struct task_struct *task, u64 now);

/* For an entry that is in a queue. Each returns the time throttled since the last call. */
u64 throttle_collect(struct queue_entry *entry, u64 now);
u64 throttle_remove(struct queue_entry *entry, bool *was_throttled, u64 now);

/* After a switch, under this CPU's run queue's lock. changed: a group may have been stopped or resumed. */
void throttle_review(bool changed, u64 now);

/* Whether this CPU lists a task that is not known to be throttled. */
bool throttle_has_runnable(void);

#endif
