/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fixed pool of slots, one for each thread, found by its task_struct. Buckets are
 * locked with interrupts off, also under a run queue's lock, and nest only the pool's lock.
 */
#ifndef KPROF_SLOTS_H
#define KPROF_SLOTS_H

#include <linux/atomic.h>
#include <linux/spinlock.h>

#include "sample.h"

enum phase {
	PHASE_RUNNING,
	PHASE_RUNNABLE,
	PHASE_BLOCKED,
};

struct slot {
	struct slot *next;
	struct task_struct *task; /* valid under the lock: its last switch frees the slot */
	enum phase phase;
	u64 since_ns; /* the present phase is counted up to here */
	u64 left_ns; /* when the stack was taken */
	u64 arrived_ns; /* when it last got a CPU, whose ticks read this with no lock */
	u64 settled_ns; /* the last round of waits_settle() to have seen it */
	u64 spent_ns[PHASE_BLOCKED + 1];
	u64 unstalled_ns; /* of this stretch on the CPU: the most that a stall can still claim */
	atomic_long_t stalls; /* an NMI may add to it */

	/* The start of a struct recorded_key, with room for as many frames as slots_init() was told. */
	u64 key[];
};

struct slot_bucket {
	raw_spinlock_t lock;
	struct slot *first;
};

struct slots {
	struct slot_bucket *buckets;
	unsigned int bits;
	void *memory;
	raw_spinlock_t pool_lock;
	struct slot *pool;
};

static inline struct recorded_key *slot_key(struct slot *slot)
{
	return (struct recorded_key *)slot->key;
}

size_t slots_bytes(unsigned int count, unsigned int depth);

/* These two are for process context. */
int slots_init(struct slots *slots, unsigned int count, unsigned int depth);
void slots_deinit(struct slots *slots);

struct slot_bucket *slots_bucket(const struct slots *slots, const struct task_struct *task);

/* These need the bucket's lock. A new slot is zeroed, but for its key; NULL if there is none. */
struct slot *slot_find(const struct slot_bucket *bucket, const struct task_struct *task);
struct slot *slot_add(struct slots *slots, struct slot_bucket *bucket, struct task_struct *task);
void slot_remove(struct slots *slots, struct slot_bucket *bucket, struct slot *slot);

#endif
