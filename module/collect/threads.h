/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fixed pool with the state of each thread, found by its task_struct. Buckets are locked with
 * interrupts off, also under a run queue's lock, and nest only the pool's lock or one of throttle.c.
 */
#ifndef KPROF_COLLECT_THREADS_H
#define KPROF_COLLECT_THREADS_H

#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/spinlock.h>

#include "collect/throttle.h"
#include "table/key.h"

enum phase {
	PHASE_RUNNING,
	PHASE_RUNNABLE,
	PHASE_BLOCKED,
};

/* A thread mostly waits where it last did. */
struct last_entry {
	u64 serial; /* of the bank that has it, or 0 */
	struct histogram_entry *entry;
};

struct thread_state {
	struct thread_state *next;
	struct task_struct *task; /* valid under the lock: its last switch frees the state */
	enum phase phase;
	u64 since_ns; /* the present phase is counted up to here */
	u64 left_ns; /* when the stack was taken */
	u64 arrived_ns; /* when it last got a CPU, whose ticks read this with no lock */
	u64 caught_up_ns; /* the last round of catching up to have seen it */
	u64 spent_ns[PHASE_BLOCKED + 1];
	u64 unstalled_ns; /* of this stretch on the CPU: the most that a stall can still claim */
	atomic_long_t stalls; /* an NMI may add to it */
	u64 throttled_ns; /* a part of spent_ns[PHASE_RUNNABLE] */
	struct queue_entry queued;
	u64 earlier_ns[KPROF_LENGTH_LOCK]; /* of this wait, that catching up has taken */
	bool has_earlier;
	struct last_entry last[2]; /* when preempted, and when blocked */
	struct link early_waker; /* of a wake-up that came before it had left the CPU */

	/* The start of a struct task_site, with room for as many frames as threads_init() was told. */
	u64 key[];
};

struct thread_bucket {
	raw_spinlock_t lock;
	struct thread_state *first;
};

struct threads {
	struct thread_bucket *buckets;
	unsigned int bits;
	void *memory;
	raw_spinlock_t pool_lock;
	struct thread_state *pool;
};

static inline struct task_site *thread_key(struct thread_state *thread)
{
	return (struct task_site *)thread->key;
}

size_t threads_bytes(unsigned int count, unsigned int depth);
int threads_init(struct threads *threads, unsigned int count, unsigned int depth);
void threads_deinit(struct threads *threads);

static inline struct thread_bucket *threads_bucket(const struct threads *threads,
						   const struct task_struct *task)
{
	return &threads->buckets[hash_ptr(task, threads->bits)];
}

static inline struct thread_state *thread_find(struct thread_bucket *bucket,
					       const struct task_struct *task)
{
	struct thread_state *thread = bucket->first;

	lockdep_assert_held(&bucket->lock);
	while (thread && thread->task != task)
		thread = thread->next;
	return thread;
}

/* A new state is zeroed, but for its key; NULL if the pool is empty. */
struct thread_state *thread_add(struct threads *threads, struct thread_bucket *bucket,
				struct task_struct *task);
void thread_remove(struct threads *threads, struct thread_bucket *bucket,
		   struct thread_state *thread);

#endif
