/* SPDX-License-Identifier: GPL-2.0 */
/* Made-up recordings of any size, for the property tests and the benchmarks. */
#ifndef KPROF_UNIT_MADE_UP_H
#define KPROF_UNIT_MADE_UP_H

#include "profile/profile.h"

/* Of each run. Only waits and irqs may be 0. */
struct shape {
	uint32_t cpus;
	uint32_t functions; /* of the kernel, its modules and user files together */
	uint32_t tasks;
	uint32_t samples, waits;
	uint32_t depth; /* of the deepest stack */
	uint32_t irqs; /* lines, each of which is timed on every CPU */
	uint32_t hosts; /* that the runs of different seeds are spread over */
	bool one_boot; /* the runs of all seeds are of it, a minute apart */
	bool distinct; /* no two stacks are the same; the other figures must leave room for that */
	bool awkward; /* clashing and unprintable names, mixed rates, and counts of 0 and 2^32 */
};

/* The next of a sequence that is the same on every machine, below the limit. */
uint32_t pick_below(uint64_t *state, uint32_t limit);

/* Adds a run of one program on one kernel, whatever the seed, so that runs share rows. */
void add_made_up_run(struct profile *profile, const struct shape *shape, uint64_t seed);

#endif
