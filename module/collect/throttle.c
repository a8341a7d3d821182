// SPDX-License-Identifier: GPL-2.0
/*
 * No tracepoint says that a group has been throttled, but each of its tasks shows it. So every CPU
 * lists the tasks of groups that are waiting for it, and looks at them after a switch.
 */
#include <linux/percpu.h>
#include <linux/spinlock.h>

#include "collect/throttle.h"
#include "compat.h"
#include "table/memory.h"

/* With no sign of a change, a long list is not walked at every switch. */
#define REVIEW_NS NSEC_PER_MSEC

struct queue {
	raw_spinlock_t lock;
	struct list_head entries;
	unsigned int count, throttled;
	u64 reviewed_ns;
};

static struct queue __percpu *queues;

int throttle_start(void)
{
	unsigned int cpu;

	queues = alloc_percpu_gfp(struct queue, GFP_QUIET);
	if (!queues)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		raw_spin_lock_init(&per_cpu_ptr(queues, cpu)->lock);
		INIT_LIST_HEAD(&per_cpu_ptr(queues, cpu)->entries);
	}
	return 0;
}

void throttle_stop(void)
{
	free_percpu(queues);
	queues = NULL;
}

/* Another CPU may have read the time later, and yet have had the lock first. */
static void set_throttled(struct queue_entry *entry, bool throttled, u64 now)
{
	lockdep_assert_held(&entry->queue->lock);
	if (entry->since_ns && now > entry->since_ns)
		entry->throttled_ns += now - entry->since_ns;
	entry->queue->throttled += throttled - !!entry->since_ns;
	entry->since_ns = throttled ? now : 0;
}

bool throttle_add(struct queue_entry *entry, const struct task_struct *task, u64 now)
{
	struct queue *queue = per_cpu_ptr(queues, task_cpu(task));
	bool throttled = compat_task_throttled(task);

	if (entry->queue)
		return throttled;
	raw_spin_lock(&queue->lock);
	entry->queue = queue;
	entry->task = task;
	list_add(&entry->node, &queue->entries);
	WRITE_ONCE(queue->count, queue->count + 1);
	if (throttled)
		set_throttled(entry, true, now);
	raw_spin_unlock(&queue->lock);
	return throttled;
}

static u64 take_time(struct queue_entry *entry, bool stays, u64 now)
{
	u64 ns;

	if (entry->since_ns)
		set_throttled(entry, stays, now);
	ns = entry->throttled_ns;
	entry->throttled_ns = 0;
	return ns;
}

u64 throttle_collect(struct queue_entry *entry, u64 now)
{
	u64 ns;

	raw_spin_lock(&entry->queue->lock);
	ns = take_time(entry, true, now);
	raw_spin_unlock(&entry->queue->lock);
	return ns;
}

u64 throttle_remove(struct queue_entry *entry, bool *was_throttled, u64 now)
{
	struct queue *queue = entry->queue;
	u64 ns;

	raw_spin_lock(&queue->lock);
	*was_throttled = entry->since_ns;
	ns = take_time(entry, false, now);
	list_del(&entry->node);
	WRITE_ONCE(queue->count, queue->count - 1);
	entry->queue = NULL;
	raw_spin_unlock(&queue->lock);
	return ns;
}

void throttle_review(bool changed, u64 now)
{
	struct queue *queue = this_cpu_ptr(queues);
	struct queue_entry *entry;

	if (!READ_ONCE(queue->count) || (!changed && now - queue->reviewed_ns < REVIEW_NS))
		return;
	raw_spin_lock(&queue->lock);
	queue->reviewed_ns = now;

	/* One that has been moved to another CPU is under that one's lock, and was free to run. */
	list_for_each_entry(entry, &queue->entries, node)
		set_throttled(entry,
			      task_cpu(entry->task) == smp_processor_id() &&
				      compat_task_throttled(entry->task),
			      now);
	raw_spin_unlock(&queue->lock);
}

bool throttle_has_runnable(void)
{
	const struct queue *queue = this_cpu_ptr(queues);

	return READ_ONCE(queue->count) != READ_ONCE(queue->throttled);
}
