/* SPDX-License-Identifier: GPL-2.0 */
/* The times of waits, on their way from a bank to the store and from there to a reader. */
#ifndef KPROF_COLLECT_WAIT_STORE_H
#define KPROF_COLLECT_WAIT_STORE_H

#include "collect/collector.h"
#include "collect/latency.h"
#include "table/lengths.h"

struct wait_value {
	struct stored_as stored;
	struct counts common; /* count is of waits that ended; the times are of their stacks */
	u64 running_ns, stalled_ns, runnable_ns, blocked_ns, throttled_ns;
	u64 earlier_runnable_ns, earlier_blocked_ns; /* as in struct kprof_times_record */
	struct latencies wakeups; /* only in a bank */
};

/* A wait that is under way. */
struct unfinished {
	struct task_site key;
	char cgroup[KPROF_CGROUP_SIZE];
	struct wait_value value;
	u64 so_far_ns[KPROF_LENGTH_LOCK];
};

void waits_flush(struct store *store, unsigned int cpu, struct bank *bank);
void waits_store_unfinished(struct store *store, struct tally *tally, struct unfinished *wait);
void waits_output(struct output *out, struct histogram_entry *entry);

#endif
