// SPDX-License-Identifier: GPL-2.0
/* Writes the slices of time. Sorted rows differ by small steps, which take a byte and pack well. */
#include "base/alloc.h"
#include "format/encoder.h"
#include "profile/slices.h"

/* The gains must be sorted. */
static void put_slice(struct encoder *encoder, Pb__Slice *out, const gains *all)
{
	uint32_t *steps = xcalloc(all->count, sizeof(*steps));
	uint64_t *values = xcalloc(all->count, sizeof(*values));
	VEC(Pb__Gains) groups = {};

	for (size_t i = 0; i < all->count; i++) {
		const struct gain *gain = &all->items[i];
		bool continues =
			i && gain->table == gain[-1].table && gain->figure == gain[-1].figure;
		Pb__Gains group = PB__GAINS__INIT;

		steps[i] = gain->row - (continues ? gain[-1].row : 0);
		values[i] = gain->value;
		group.table = gain->table;
		group.figure = gain->figure;
		group.step = steps + i;
		group.value = values + i;
		if (!continues)
			vec_push(&groups, group);
		groups.items[groups.count - 1].n_value = ++groups.items[groups.count - 1].n_step;
	}
	out->gains = xcalloc(groups.count, sizeof(*out->gains));
	vec_for_each(group, &groups)
		out->gains[out->n_gains++] = group;
	put_entry(encoder, &out->base);
	free(out->gains);
	vec_free(&groups);
	free(steps);
	free(values);
}

/* A checkpoint has none, since it would have to number each row afresh in each segment. */
void put_slices(struct encoder *encoder)
{
	gains sorted = {};

	if (encoder->builder)
		return;
	vec_for_each(run, &encoder->profile->runs) {
		vec_for_each(slice, &run->slices) {
			Pb__Slice out = PB__SLICE__INIT;

			out.run = run - encoder->profile->runs.items + 1;
			out.from_ns = slice->from_ns;
			out.to_ns = slice->to_ns;
			sorted.count = 0;
			if (slice->gains.count)
				vec_append(&sorted, slice->gains.items, slice->gains.count);
			gains_join(&sorted);
			gains_sort(&sorted);
			put_slice(encoder, &out, &sorted);
		}
	}
	vec_free(&sorted);
}
