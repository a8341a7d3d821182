/* SPDX-License-Identifier: GPL-2.0 */
/* The tree of calls: each path from an outermost caller in, or from a sampled function out. */
#ifndef KPROF_ANALYSIS_CALLS_H
#define KPROF_ANALYSIS_CALLS_H

#include "analysis/query.h"

struct call {
	uint32_t image, symbol; /* values of those keys */
	uint32_t depth; /* from 0 */
	struct amount total, self; /* self is of the function's own samples */
};

struct calls {
	const struct labels *labels;
	struct selection selection;
	VEC(struct call) all; /* each before those under it, and the largest first */
};

/* A call with less than that percentage of the selected samples is left out, with all under it. */
void calls_build(struct calls *calls, struct labels *labels, const struct query *query,
		 bool bottom_up, double threshold);
void calls_free(struct calls *calls);

#endif
