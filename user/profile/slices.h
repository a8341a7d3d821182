/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When each count grew. A recording's run is cut into slices of time, and each lists what the
 * figures of the profile's rows gained in it. A figure is the sum of its gains, or their maximum.
 */
#ifndef KPROF_PROFILE_SLICES_H
#define KPROF_PROFILE_SLICES_H

#include "profile/profile.h"

/* No slice is made wider than this part of the whole, so every moment is within 1% of an edge. */
#define LEAST_SLICES 50

/* Figures of an entry of a series. Others are numbered as in slices.c. */
enum {
	FIGURE_COUNT,
	FIGURE_EARLIER, /* as in struct lengths */
	FIGURE_MAX, /* in timings and latencies too */
	FIGURE_BUCKETS,
};

#define FIGURE_EXACT_BUSY 0 /* of an audit */

static inline void gains_add(gains *to, enum gain_table table, uint32_t row, unsigned int figure,
			     uint64_t value)
{
	if (value)
		vec_push(to, (struct gain){ value, row, table, figure });
}

/* For each figure of a row of that table, other than a series. */
void gains_add_row(gains *to, enum gain_table table, uint32_t row, const void *more);
void gains_add_lengths(gains *to, enum series_id id, uint32_t row, const struct lengths *more);

/* Leaves one gain for each figure. */
void gains_join(gains *all);

/* By table, figure and row. */
void gains_sort(gains *all);

/* Whether it is of a figure that the run has. */
bool gain_is_valid(const struct profile *profile, uint32_t run, const struct gain *gain);

/* Joins neighbours, as far as leaves none wider than that. */
void slices_widen(struct run *run, uint64_t ns);

/* The same for each run, to a LEAST_SLICES-th of it. */
void profile_tidy_slices(struct profile *profile);

uint64_t slices_bytes(const struct run *run);

/* map has the new index of each row of that table, or NO_INDEX for one that has gone. */
void slices_renumber(struct profile *profile, enum gain_table table, const uint32_t *map);

typedef bool row_filter(const void *row, const void *context);

/* Drops the other rows of a table, with their gains. Not for GAINS_CPUS or GAINS_RUN. */
void profile_keep_rows(struct profile *profile, enum gain_table table, row_filter *keep,
		       const void *context);

/* The figure that a valid gain is of; NULL for the lengths of waits. */
uint64_t *gain_figure(struct profile *profile, uint32_t run, const struct gain *gain);

/* Sets every figure but the lengths of waits to 0. */
void profile_clear_figures(struct profile *profile);

#endif
