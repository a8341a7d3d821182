// SPDX-License-Identifier: GPL-2.0
/* An entry's amount is shared among slices as its count was gained. */
#include "analysis/by_slice.h"

#include <math.h>

#include "analysis/waiter.h"
#include "profile/slices.h"

size_t count_slices(const struct profile *profile)
{
	return profile->runs.count == 1 ? profile->runs.items[0].slices.count : 0;
}

static struct amount part_of(struct amount amount, uint64_t gained, uint64_t count)
{
	double part = gained < count ? (double)gained / count : 1;

	return (struct amount){ part < 1 ? round(amount.samples * part) : amount.samples,
				amount.weight * part };
}

row_parts split_by_slice(struct labels *labels, enum series_id id, const uint32_t *row_of,
			 size_t nr_rows)
{
	const struct profile *profile = labels->profile;
	uint32_t *entries = id == SERIES_SAMPLES ? NULL : waiting_indices(profile, id);
	uint32_t *newest = no_indices(nr_rows);
	struct selection selection;
	row_parts parts = {};

	selection_build(&selection, labels, &(struct query){}, 0);
	for (uint32_t slice = 0; slice < count_slices(profile); slice++) {
		vec_for_each(gain, &profile->runs.items[0].slices.items[slice].gains) {
			uint32_t entry, *part;

			if (gain->table != series_gains(id) || gain->figure != FIGURE_COUNT)
				continue;
			entry = entries ? entries[gain->row] : gain->row;
			if (entry == NO_INDEX || row_of[entry] == NO_INDEX)
				continue;
			part = &newest[row_of[entry]];
			if (*part == NO_INDEX || parts.items[*part].slice != slice)
				*part = vec_push(&parts,
						 (struct row_part){ slice, row_of[entry], {} });
			amount_add(&parts.items[*part].amount,
				   part_of(sample_amount(&selection, &labels->series->items[entry]),
					   gain->value,
					   profile->series[id].items[gain->row].count));
		}
	}
	selection_free(&selection);
	free(newest);
	free(entries);
	return parts;
}
