/* SPDX-License-Identifier: GPL-2.0 */
/* The table of latencies, less those that a hypervisor's pauses explain. */
#ifndef KPROF_ANALYSIS_LATENCY_H
#define KPROF_ANALYSIS_LATENCY_H

#include "analysis/keys.h"

/* One type at one site on one CPU of one host. The strings belong to the labels and the profile. */
struct latency_row {
	const char *host, *site, *image;
	const struct latency *worst;
	uint64_t count, total_ns;
};

struct latency_table {
	VEC(struct latency_row) rows; /* the worst first */
	uint64_t longest_pause_ns; /* that was seen for what it was */
	uint64_t put_down_to_pauses; /* stretches that are in no row */
	struct latency_row
		unwitnessed; /* the longest that may have been a pause; its worst may be NULL */
};

void latency_table_build(struct latency_table *table, struct labels *labels);
void latency_table_free(struct latency_table *table);

#endif
