/* SPDX-License-Identifier: GPL-2.0 */
/* Splits the change in CPU time for each unit of work into causes that add up to it. */
#ifndef KPROF_ANALYSIS_CAUSES_H
#define KPROF_ANALYSIS_CAUSES_H

#include "analysis/overhead.h"
#include "analysis/per.h"

/* No smaller change is significant, as a percentage of the dearer side's cost. */
#define LEAST_CAUSE_PERCENT 2

/* All times are for each unit, and a side's are the means of its files. */
struct cause_row {
	enum cause cause;
	const char *what;
	double ns[NR_SIDES], delta_ns, ci95;
	bool significant; /* allowing for the number of things that were tried */
};

struct cause_file {
	enum side side;
	double sample_ns; /* what one sample stands for, and what stalls add to that */
};

/* Time that has one cause, one thing and one owner. */
struct cause_part {
	enum cause cause;
	const char *what, *owner;
	VEC(double) ns, irqs; /* by file; irqs only with CAUSE_INTERRUPTS */
	bool taken; /* by a row */
};

/* A zeroed one is empty. It owns its strings. */
struct causes {
	VEC(struct cause_file) files;
	VEC(struct cause_part) parts;
	struct intern strings, keys;

	/* causes_judge() sets these. */
	VEC(struct cause_row) rows; /* the largest change first, and CAUSE_OTHER last */
	struct cause_row total;
};

/* Adds a profile in which so many units of work were done. Its samples must stand for time. */
void causes_add(struct causes *causes, enum side side, struct labels *labels, double units);

/* Call once, when each side has a profile. */
void causes_judge(struct causes *causes);

void causes_free(struct causes *causes);

/* Whether the sample is part of the cost: it is not idle, nor the recorder's own. */
bool is_cost(const struct profile *profile, const struct sample *sample);

#endif
