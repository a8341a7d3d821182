/* SPDX-License-Identifier: GPL-2.0 */
/* Compares the non-idle samples of two sets of profiles. Rows are matched by their text. */
#ifndef KPROF_ANALYSIS_DIFF_H
#define KPROF_ANALYSIS_DIFF_H

#include "analysis/per.h"
#include "analysis/query.h"

/* Over one side's files. */
struct diff_sums {
	double shares, squares; /* of shares from 0 to 1 */
	double cpus;
};

struct diff_row {
	const char *const *texts; /* one for each of the query's keys */
	struct diff_sums sums[NR_SIDES];

	/* diff_judge() sets these. */
	double cpus[NR_SIDES]; /* CPU-seconds per second; 0 if the side is not timed */
	double percent[NR_SIDES]; /* of non-idle samples, selected or not */
	double delta, ci95; /* in points; the interval is for this row alone */
	bool significant; /* allowing for the number of rows */
};

struct diff_side {
	size_t files;
	uint64_t samples; /* those that are not idle */
	double noise; /* the sum over the files of 1 / samples, and of what stalls add to that */
	bool untimed; /* a file's samples stand for no known time */
};

/* Start from one that is zeroed but for the query, which must outlive it. */
struct diff {
	const struct query *query;
	struct diff_side sides[NR_SIDES];
	VEC(struct diff_row) rows; /* once judged: the significant first, then by size of change */
	size_t nr_significant;
	double unit_ns; /* with units of work: what one takes in the first file, and 100 points stand for */
	struct intern strings, tuples;
};

/* Adds a profile as one measurement, and keeps nothing of it. Fails if it is all idle. Either all have units of work, or all have 0. */
struct error *diff_add(struct diff *diff, enum side side, struct labels *labels,
		       double units) MUST_CHECK;

/* Call once, when each side has a profile. No change below min_change points is significant. */
void diff_judge(struct diff *diff, double min_change);

void diff_free(struct diff *diff);

#endif
