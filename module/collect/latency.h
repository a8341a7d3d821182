/* SPDX-License-Identifier: GPL-2.0 */
/* The stretches in which a CPU could not do what it was asked to. */
#ifndef KPROF_COLLECT_LATENCY_H
#define KPROF_COLLECT_LATENCY_H

#include "table/store.h"

/* As in struct kprof_latency_record, but at_ns is CLOCK_MONOTONIC. */
struct latencies {
	u64 count, total_ns, max_ns, at_ns;
};

/* Returns whether one of them is now the worst. */
static inline bool latencies_add(struct latencies *to, const struct latencies *from)
{
	bool worse = from->max_ns > to->max_ns;

	to->count += from->count;
	to->total_ns += from->total_ns;
	if (worse) {
		to->max_ns = from->max_ns;
		to->at_ns = from->at_ns;
	}
	return worse;
}

/* A handler or a softirq has just ended. With interrupts off, on a CPU that has a bank. */
void latency_count_run(enum kprof_latency type, unsigned int irq, unsigned long function, u64 ns);

/* Whether this CPU was stopped for most of that time. With interrupts off. */
bool latency_was_paused(u64 from, u64 to);

/* For a flush: the wake-ups of the wait with that key. False if there is no room. */
bool latency_store_wakeups(struct store *store, unsigned int cpu, u32 key,
			   const struct latencies *wakeups);

#endif
