/* SPDX-License-Identifier: GPL-2.0 */
/* A run: one configuration and what was counted under it. At most one samples at a time. */
#ifndef KPROF_CORE_STATE_H
#define KPROF_CORE_STATE_H

#include "collect/collector.h"
#include "lock.h"
#include "source/source.h"

struct run_limits {
	size_t table_bytes; /* of one bank's samples in the load-time run */
	size_t store_bytes; /* or 0, to follow the number of CPUs */
	unsigned int max_threads; /* whose waits can be followed at once */
};

struct run_cpu {
	/* Under the hotplug lock. */
	struct bank *banks[2]; /* NULL until it is first sampled */
	u16 source, flags; /* as in struct kprof_cpu_record */

	/* As of the last flush. */
	struct bank *full; /* the one that was taken from it, or NULL */
	struct tally tally;
	bool sampling;
	bool left_out; /* for lack of memory */
};

struct run {
	struct source_setup setup;
	const struct source *source;
	struct collect_setup collect;
	unsigned long collectors; /* a mask of their ids */
	struct bank_layout layout;
	size_t store_bytes; /* as in struct run_limits */
	bool paused;
	unsigned int live; /* which of its banks each CPU writes to */

	/* As of the last flush. */
	struct store store;
	struct tally tally; /* of what is on no CPU */
	u8 id[16];
	u64 unix_ns; /* when the counts begin */
	u64 duration_ns;
	u64 flushed_ns;
	u64 hotplugs; /* as in struct kprof_run_record */
	struct run_cpu cpus[]; /* nr_cpu_ids of them */
};

#endif
