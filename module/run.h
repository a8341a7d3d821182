/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run: one configuration and what was counted under it. At most one samples at
 * a time. Everything here is for process context, under the control lock.
 */
#ifndef KPROF_RUN_H
#define KPROF_RUN_H

#include "bank.h"
#include "source/source.h"
#include "store.h"

struct run_limits {
	size_t table_bytes; /* of one bank's samples */
	size_t store_bytes; /* or 0, to follow the number of CPUs */
	unsigned int max_threads; /* whose waits can be followed at once */
};

struct run_cpu {
	struct bank *banks[2]; /* NULL until it is first sampled; under the hotplug lock */
	struct bank *full; /* the one that the last swap took from it, or NULL */
	struct tally folded;
	u64 recorded;
	u16 source, flags; /* as in struct kprof_cpu_record; under the hotplug lock */
	bool sampling, left_out; /* at the last fold; left out for lack of memory */
};

struct run {
	struct source_setup setup;
	const struct source *source;
	struct pid_namespace *namespace; /* the recorder's; NULL in the load-time run */
	bool paused;
	struct store store;
	u8 id[16];
	u64 unix_ns; /* when the counts begin */
	u64 duration_ns; /* these two as of the last fold */
	u64 folded_ns;
	u64 threads_dropped, waits_dropped;
	struct run_limits limits;
	u64 hotplugs; /* as in struct kprof_run_record, at the last fold */
	unsigned int live; /* which of its banks each CPU writes to */
	struct run_cpu cpus[]; /* nr_cpu_ids of them */
};

/* These two bracket all the rest, and need no lock. */
int run_init(void);
void run_exit(void);

/* A stopped run, or an ERR_PTR. A recording is made for the calling task. */
struct run *run_create(const struct kprof_config *config, const struct run_limits *limits,
		       bool recording);
void run_destroy(struct run *run);

/* If the source refuses, setup.refusal says why. */
int run_start(struct run *run);
void run_stop(struct run *run);
bool run_is_running(const struct run *run);

/* Brings the store and the tallies up to this instant. A stopped run is always folded. */
void run_fold(struct run *run);

/* The same, and takes in the waits that have not ended, which takes a walk of every thread. */
void run_catch_up(struct run *run);

/* Forgets what has been folded. Samples taken since the last fold stay. */
void run_clear(struct run *run);

#endif
