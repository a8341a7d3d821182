// SPDX-License-Identifier: GPL-2.0
/* When the bins run out, each pair of them becomes one. */
#include "profile/timeline.h"

#include "base/macros.h"

/* Their numbers wrap. */
static uint32_t earliest(const struct run *snapshot)
{
	uint32_t first = snapshot->timeline.items[0].bin;

	vec_for_each(cell, &snapshot->timeline)
		if ((int32_t)(cell->bin - first) < 0)
			first = cell->bin;
	return first;
}

void timeline_tidy(struct run *run)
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

struct timeline_cell *timeline_cell_at(struct run *run, uint32_t cpu, uint64_t ns)
{
	struct timeline_cell *last =
		run->timeline.count ? &run->timeline.items[run->timeline.count - 1] : NULL;

	run->bin_ns = run->bin_ns ?: NARROWEST_BIN_NS;
	while (ns / run->bin_ns >= TIMELINE_BINS)
		widen(run);
	if (!last || last->cpu != cpu || last->bin != ns / run->bin_ns)
		vec_push(&run->timeline,
			 (struct timeline_cell){ .cpu = cpu, .bin = ns / run->bin_ns });
	return &run->timeline.items[run->timeline.count - 1];
}

static void add_cell(struct run *run, const struct timeline_cell *cell, uint64_t ns)
{
	struct timeline_cell *to = timeline_cell_at(run, cell->cpu, ns);

	for (int i = 0; i < KPROF_NR_CONTEXTS; i++)
		to->counts[i] += cell->counts[i];
}

void timeline_extend(struct run *run, const struct run *snapshot, uint32_t *origin)
{
	if (!run->bin_ns && snapshot->timeline.count)
		*origin = earliest(snapshot);
	vec_for_each(cell, &snapshot->timeline)
		add_cell(run, cell, MAX((int32_t)(cell->bin - *origin), 0) * NARROWEST_BIN_NS);
	timeline_tidy(run);
}

void timeline_append(struct run *run, const struct run *later, uint64_t offset_ns)
{
	if (later->bin_ns)
		vec_for_each(cell, &later->timeline)
			add_cell(run, cell, offset_ns + cell->bin * later->bin_ns);
}
