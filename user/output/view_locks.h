/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of kprof locks and kprof latency. Each fills in a zeroed one, with at most limit rows. */
#ifndef KPROF_OUTPUT_VIEW_LOCKS_H
#define KPROF_OUTPUT_VIEW_LOCKS_H

#include "analysis/group.h"
#include "analysis/latency.h"
#include "output/table.h"

/* The grouping is of those labels, whose series is that of waits for locks. */
void view_locks(struct table *table, struct labels *labels, const struct grouping *grouping,
		size_t limit);

void view_latency(struct table *table, struct labels *labels, const struct latency_table *latencies,
		  size_t limit);

/* The worst one's frames from the outermost in, or "". The caller frees it. */
char *latency_stack(struct labels *labels, const struct latency *latency);

#endif
