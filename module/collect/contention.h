/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One wait for a lock, from its start to its count. These take no lock themselves, so they cannot
 * recurse. They are for any context with interrupts off, between contention_enter() and _leave().
 */
#ifndef KPROF_COLLECT_CONTENTION_H
#define KPROF_COLLECT_CONTENTION_H

#include "collect/collector.h"

struct lock_wait {
	u64 began_ns;
	u64 key[TASK_SITE_WORDS(2 * WAIT_DEPTH)]; /* a linked struct task_site */
};

static inline struct task_site *wait_key(const struct lock_wait *wait)
{
	return (struct task_site *)wait->key;
}

/* What a probe knows as a wait begins. */
struct lock_request {
	const void *lock;
	enum kprof_lock type;
	struct stack_top top;
	u64 now;
	bool takes_ticks; /* it is known to wait with interrupts on */
};

struct part_layout contention_layout(const struct collect_setup *setup);
size_t contention_bytes(void);
int contention_start(const struct collect_setup *setup);
void contention_stop(void);

/* NULL if this CPU is not sampled, or if an NMI came in between; that counts as a dropped wait. */
struct bank *contention_enter(void);
void contention_leave(void);

/* The stack is taken now, while the task would only wait. Returns the link, which has no party. */
struct link *contention_describe(struct bank *bank, struct lock_wait *wait,
				 const struct lock_request *request, enum kprof_context context);

/* The current task has the lock, or has given up. The time before since_ns is counted already. */
void contention_count(struct bank *bank, struct lock_wait *wait, u64 since_ns, u64 now);

/* These are as in struct collector. */
void contention_flush(struct store *store, unsigned int cpu, struct bank *bank);
void contention_output(struct output *out, struct histogram_entry *entry);

/* For catching up with a wait that is under way. False if there is no room. */
bool contention_store(struct store *store, unsigned int cpu, const struct lock_wait *wait,
		      const char *cgroup, u64 since_ns, u64 now);

#endif
