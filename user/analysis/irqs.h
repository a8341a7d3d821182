/* SPDX-License-Identifier: GPL-2.0 */
/* The table of timed interrupt handlers, or of timed deferred work. */
#ifndef KPROF_ANALYSIS_IRQS_H
#define KPROF_ANALYSIS_IRQS_H

#include "profile/profile.h"

/* One handler of one line on one CPU of one host, over all runs and loads of its module. */
struct irq_row {
	struct irq_stat stat;
	const char *host;
	char *handler; /* "" for a softirq */
	double percent; /* of that CPU's time */
	uint64_t p99_ns; /* at most an eighth too high */
	bool alone; /* this CPU takes nearly all of a busy line that others could share */
};

struct irq_table {
	VEC(struct irq_row) rows; /* the most time first */
};

/* Points into the profile. */
void irq_table_build(struct irq_table *table, const struct profile *profile, enum timings_id id);
void irq_table_free(struct irq_table *table);

#endif
