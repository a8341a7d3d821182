/* SPDX-License-Identifier: GPL-2.0 */
/* How many of a profile's stacks are whole, and why the others are not. */
#ifndef KPROF_ANALYSIS_WHOLENESS_H
#define KPROF_ANALYSIS_WHOLENESS_H

#include "profile/cuts.h"

struct wholeness {
	uint64_t all, whole, shortened;
	uint64_t cut[NR_CUTS];
};

/* Of the runs with stacks: the samples that are not idle, and the nanoseconds off the CPU. */
void count_whole_stacks(struct wholeness *samples, struct wholeness *waits,
			const struct profile *profile);

/* NULL if nearly all are whole. what is the thing that was counted. The caller frees it. */
char *wholeness_warning(const struct wholeness *counts, const char *what);

#endif
