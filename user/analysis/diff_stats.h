/* SPDX-License-Identifier: GPL-2.0 */
/* How far two measurements of one share may differ by chance. Shares here are from 0 to 1. */
#ifndef KPROF_ANALYSIS_DIFF_STATS_H
#define KPROF_ANALYSIS_DIFF_STATS_H

#include "base/vec.h"

/* One side's measurement of a share. */
struct estimate {
	double share; /* the mean of the files' shares */
	double squares; /* the sum of their squared distances from it */
	double samples; /* of the whole side; above 0 */
	size_t files;
};

/* The critical values for one two-sided chance of error. */
struct confidence {
	double normal;
	VEC(double) student; /* for 1, 2, ... degrees of freedom */
};

/* files is the number on both sides together. */
void confidence_init(struct confidence *confidence, double chance, size_t files);
void confidence_free(struct confidence *confidence);

/* The half-width of the interval around the difference of the two shares. */
double margin_of_error(const struct confidence *confidence, const struct estimate *a,
		       const struct estimate *b);

#endif
