/* SPDX-License-Identifier: GPL-2.0 */
/* Deals the rows of a view out to slices of time, so that a page can sum any stretch of them. */
#ifndef KPROF_ANALYSIS_BY_SLICE_H
#define KPROF_ANALYSIS_BY_SLICE_H

#include "analysis/query.h"

struct row_part {
	uint32_t slice, row;
	struct amount amount;
};

typedef VEC(struct row_part) row_parts;

/* None unless the profile is one finished recording. */
size_t count_slices(const struct profile *profile);

/*
 * The labels are of that series, or of its waiting_time(). row_of has a row below nr_rows for each
 * of their entries, or NO_INDEX. The parts are in order of slice, and the caller frees them.
 */
row_parts split_by_slice(struct labels *labels, enum series_id id, const uint32_t *row_of,
			 size_t nr_rows);

#endif
