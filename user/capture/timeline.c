// SPDX-License-Identifier: GPL-2.0
/* When the bins run out, each pair of them becomes one. */
#include "capture/timeline.h"

#include "base/macros.h"

#define MOMENT_NS (UINT64_C(1) << KPROF_MOMENT_SHIFT)

/* Their numbers wrap. */
static uint32_t earliest(const struct run *snapshot)
{
	uint32_t first = snapshot->timeline.items[0].bin;

	vec_for_each(moment, &snapshot->timeline)
		if ((int32_t)(moment->bin - first) < 0)
			first = moment->bin;
	return first;
}

/* Joins the cells that now have the same CPU and bin. */
static void join_cells(struct run *run)
{
	struct intern places = {};
	size_t kept = 0;

	vec_for_each(cell, &run->timeline) {
		uint32_t index = intern_bytes(&places, (uint32_t[]){ cell->cpu, cell->bin },
					      2 * sizeof(uint32_t));

		if (index == kept)
			run->timeline.items[kept++] = *cell;
		else
			for (int i = 0; i < KPROF_NR_CONTEXTS; i++)
				run->timeline.items[index].counts[i] += cell->counts[i];
	}
	run->timeline.count = kept;
	intern_free(&places);
}

static void widen(struct run *run)
{
	run->bin_ns *= 2;
	vec_for_each(cell, &run->timeline)
		cell->bin /= 2;
}

void timeline_extend(struct run *run, const struct run *snapshot, uint32_t *origin)
{
	if (!run->bin_ns && snapshot->timeline.count) {
		run->bin_ns = MOMENT_NS;
		*origin = earliest(snapshot);
	}
	vec_for_each(moment, &snapshot->timeline) {
		uint64_t ns = MAX((int32_t)(moment->bin - *origin), 0) * MOMENT_NS;
		struct timeline_cell *last;

		while (ns / run->bin_ns >= TIMELINE_BINS)
			widen(run);
		last = run->timeline.count ? &run->timeline.items[run->timeline.count - 1] : NULL;
		if (!last || last->cpu != moment->cpu || last->bin != ns / run->bin_ns) {
			vec_push(&run->timeline, (struct timeline_cell){ .cpu = moment->cpu,
									 .bin = ns / run->bin_ns });
			last = &run->timeline.items[run->timeline.count - 1];
		}
		for (int i = 0; i < KPROF_NR_CONTEXTS; i++)
			last->counts[i] += moment->counts[i];
	}
	join_cells(run);
}
