/* SPDX-License-Identifier: GPL-2.0 */
/* Who woke a thread, who woke that one, and so on. */
#ifndef KPROF_ANALYSIS_CHAINS_H
#define KPROF_ANALYSIS_CHAINS_H

#include "analysis/query.h"

/* The sleeps of one thread that one waker ended. The strings belong to the labels. */
struct wake_edge {
	const char *host, *thread, *waker; /* waker is "" for a sleep that had not ended */
	uint64_t ns;
	double percent; /* of the thread's blocked time */
	struct lengths lengths;
};

/* One step of a chain. Each comes after the one that it leads to. */
struct wake_step {
	const struct wake_edge *edge;
	uint32_t next; /* the step in which its thread is the waker, or NO_INDEX */
	unsigned int depth;
};

struct chains {
	VEC(struct wake_edge) edges; /* by thread, and then the longest first */
	VEC(struct wake_step) steps;
};

/* Of at most so many threads that the query's conditions select, the longest blocked first. */
void chains_build(struct chains *chains, struct labels *labels, const struct query *query,
		  bool kernel_threads, size_t limit);
void chains_free(struct chains *chains);

#endif
