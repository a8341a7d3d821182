// SPDX-License-Identifier: GPL-2.0
/* Treats every table alike, through a list of where its rows keep their figures. */
#include "profile/slices.h"

#include <stddef.h>

#include "base/alloc.h"
#include "base/macros.h"

/* Consecutive figures. Saved profiles number them in this order, so a new one comes last. */
struct span {
	uint16_t offset, count;
};

#define SPAN(type, field)                                                           \
	{                                                                           \
		offsetof(struct type, field), sizeof(((struct type *)0)->field) / 8 \
	}

struct layout {
	size_t list; /* the offset of its VEC in struct profile; 0 if it is in the run */
	size_t size, run; /* of a row, and the offset of its run */
	const struct span *spans;
};

#define ROWS(list, type, ...)                                                                    \
	{                                                                                        \
		offsetof(struct profile, list), sizeof(struct type), offsetof(struct type, run), \
			(const struct span[])                                                    \
		{                                                                                \
			__VA_ARGS__,                                                             \
			{                                                                        \
			}                                                                        \
		}                                                                                \
	}

#define TIMINGS(list)                                                         \
	ROWS(list, irq_stat, SPAN(irq_stat, count), SPAN(irq_stat, total_ns), \
	     SPAN(irq_stat, max_ns), SPAN(irq_stat, estimated), SPAN(irq_stat, buckets))

static const struct span cpu_spans[] = {
	SPAN(cpu_audit, exact_busy),
	SPAN(cpu_audit, active_ns),
	SPAN(cpu_audit, expected),
	SPAN(cpu_audit, taken),
	SPAN(cpu_audit, recorded),
	SPAN(cpu_audit, irqs_dropped),
	SPAN(cpu_audit, irqs_untraced),
	SPAN(cpu_audit, work_dropped),
	SPAN(cpu_audit, latencies_dropped),
	SPAN(cpu_audit, steal_ns),
	SPAN(cpu_audit, paused),
	SPAN(cpu_audit, stall_squares),
	SPAN(cpu_audit, dropped),
	SPAN(cpu_audit, missed),
	{},
};

static const struct span run_spans[] = {
	SPAN(run, duration_ns),
	SPAN(run, threads_dropped),
	SPAN(run, waits_dropped),
	SPAN(run, locks_dropped),
	{},
};

static const struct layout layouts[GAINS_OFFSETS] = {
	[GAINS_SAMPLES] = ROWS(samples, sample, SPAN(sample, count)),
	[GAINS_WAITS] = ROWS(waits, sample, SPAN(sample, count)),
	[GAINS_LOCKS] = ROWS(locks, sample, SPAN(sample, count)),
	[GAINS_IRQS] = TIMINGS(irqs),
	[GAINS_WORK] = TIMINGS(work),
	[GAINS_SENDERS] = ROWS(senders, ipi_sender, SPAN(ipi_sender, count)),
	[GAINS_LATENCIES] = ROWS(latencies, latency, SPAN(latency, count), SPAN(latency, total_ns),
				 SPAN(latency, max_ns)),
	[GAINS_COUNTERS] = ROWS(counters, counter, SPAN(counter, count)),
	[GAINS_CPUS] = { .spans = cpu_spans },
	[GAINS_RUN] = { .spans = run_spans },
};

struct rows {
	char *items;
	size_t count;
};

static struct rows rows_of(const struct profile *profile, enum gain_table table)
{
	struct rows rows;

	memcpy(&rows, (const char *)profile + layouts[table].list, sizeof(rows));
	return rows;
}

void gains_add_row(gains *to, enum gain_table table, uint32_t row, const void *more)
{
	unsigned int first = 0;

	for (const struct span *span = layouts[table].spans; span->count; first += span++->count) {
		const uint64_t *values = (const void *)((const char *)more + span->offset);

		for (unsigned int i = 0; i < span->count; i++)
			gains_add(to, table, row, first + i, values[i]);
	}
}

void gains_add_lengths(gains *to, enum series_id id, uint32_t row, const struct lengths *more)
{
	gains_add(to, series_gains(id), row, FIGURE_EARLIER, more->earlier_ns);
	gains_add(to, series_gains(id), row, FIGURE_MAX, more->max_ns);
	vec_for_each(each, &more->buckets)
		gains_add(to, series_gains(id), row, FIGURE_BUCKETS + each->bucket, each->count);
}

static inline uint64_t place_of(const struct gain *gain)
{
	return (uint64_t)gain->table << 48 | (uint64_t)gain->figure << 32 | gain->row;
}

struct wanted {
	const struct gain *all;
	uint64_t place;
};

static inline bool is_gain(const void *context, uint32_t index)
{
	const struct wanted *wanted = context;

	return place_of(&wanted->all[index]) == wanted->place;
}

void gains_join(gains *all)
{
	struct index_set places = {};
	size_t kept = 0;

	while (places.nr_slots < all->count)
		index_set_grow(&places);
	vec_for_each(gain, all) {
		const struct wanted wanted = { all->items, place_of(gain) };
		struct gain *first = &all->items[index_set_get(&places, hash_mix(wanted.place),
							       is_gain, &wanted, kept)];

		if (first == all->items + kept)
			all->items[kept++] = *gain;
		else if (gain->figure == FIGURE_MAX && gain->table < GAINS_CPUS)
			first->value = MAX(first->value, gain->value);
		else if (__builtin_add_overflow(first->value, gain->value, &first->value))
			first->value = UINT64_MAX;
	}
	all->count = kept;
	index_set_free(&places);
}

static int compare_gains(const void *left, const void *right)
{
	return COMPARE(place_of(left), place_of(right));
}

void gains_sort(gains *all)
{
	vec_sort(all, compare_gains);
}

/* NULL if there is none. */
static char *row_of(const struct profile *profile, uint32_t run, const struct gain *gain)
{
	const struct layout *layout = &layouts[gain->table];
	struct rows rows;
	char *row;

	if (gain->table == GAINS_RUN)
		return gain->row ? NULL : (char *)&profile->runs.items[run];
	if (gain->table == GAINS_CPUS)
		return (char *)run_find_cpu(&profile->runs.items[run], gain->row);
	rows = rows_of(profile, gain->table);
	row = gain->row < rows.count ? rows.items + gain->row * layout->size : NULL;
	return row && *(uint32_t *)(row + layout->run) == run ? row : NULL;
}

static uint64_t *figure_in(char *row, const struct gain *gain)
{
	unsigned int figure = gain->figure;

	for (const struct span *span = layouts[gain->table].spans; span->count;
	     figure -= span++->count)
		if (figure < span->count)
			return (uint64_t *)(row + span->offset) + figure;
	return NULL;
}

bool gain_is_valid(const struct profile *profile, uint32_t run, const struct gain *gain)
{
	char *row = gain->table < GAINS_OFFSETS ? row_of(profile, run, gain) : NULL;

	if (row && (gain->table == GAINS_WAITS || gain->table == GAINS_LOCKS))
		return gain->figure != FIGURE_EARLIER &&
		       gain->figure < FIGURE_BUCKETS + KPROF_LENGTH_BUCKETS;
	return row && figure_in(row, gain);
}

uint64_t *gain_figure(struct profile *profile, uint32_t run, const struct gain *gain)
{
	return figure_in(row_of(profile, run, gain), gain);
}

static void clear_row(void *row, enum gain_table table)
{
	for (const struct span *span = layouts[table].spans; span->count; span++)
		memset((char *)row + span->offset, 0, span->count * sizeof(uint64_t));
}

void profile_clear_figures(struct profile *profile)
{
	for (enum gain_table table = 0; table < GAINS_CPUS; table++) {
		struct rows rows = rows_of(profile, table);

		for (size_t i = 0; i < rows.count; i++)
			clear_row(rows.items + i * layouts[table].size, table);
	}
	vec_for_each(run, &profile->runs) {
		clear_row(run, GAINS_RUN);
		vec_for_each(cpu, &run->cpus)
			clear_row(cpu, GAINS_CPUS);
	}
}

void slices_widen(struct run *run, uint64_t ns)
{
	size_t kept = 0;

	for (size_t i = 0, next; i < run->slices.count; i = next) {
		struct slice slice = run->slices.items[i];

		for (next = i + 1; next < run->slices.count &&
				   run->slices.items[next].to_ns - slice.from_ns <= ns;
		     next++) {
			struct slice *more = &run->slices.items[next];

			if (run->mark_ns && more->from_ns == run->mark_ns)
				break;
			slice.to_ns = MAX(slice.to_ns, more->to_ns);
			if (more->gains.count)
				vec_append(&slice.gains, more->gains.items, more->gains.count);
			vec_free(&more->gains);
		}
		if (next > i + 1) {
			gains_join(&slice.gains);
			slice.gains.capacity = slice.gains.count + 1;
			slice.gains.items = xreallocarray(slice.gains.items, slice.gains.capacity,
							  sizeof(struct gain));
		}
		run->slices.items[kept++] = slice;
	}
	run->slices.count = kept;
}

void profile_tidy_slices(struct profile *profile)
{
	vec_for_each(run, &profile->runs)
		if (run->slices.count)
			slices_widen(run,
				     run->slices.items[run->slices.count - 1].to_ns / LEAST_SLICES);
}

uint64_t slices_bytes(const struct run *run)
{
	uint64_t bytes = vec_bytes(&run->slices);

	vec_for_each(slice, &run->slices)
		bytes += vec_bytes(&slice->gains);
	return bytes;
}

void slices_renumber(struct profile *profile, enum gain_table table, const uint32_t *map)
{
	vec_for_each(run, &profile->runs) {
		vec_for_each(slice, &run->slices) {
			size_t kept = 0;

			vec_for_each(gain, &slice->gains) {
				if (gain->table == table)
					gain->row = map[gain->row];
				if (gain->row != NO_INDEX)
					slice->gains.items[kept++] = *gain;
			}
			slice->gains.count = kept;
		}
	}
}

void profile_keep_rows(struct profile *profile, enum gain_table table, row_filter *keep,
		       const void *context)
{
	struct rows rows = rows_of(profile, table);
	size_t size = layouts[table].size, kept = 0;
	uint32_t *map = no_indices(rows.count);

	for (size_t i = 0; i < rows.count; i++) {
		if (!keep(rows.items + i * size, context))
			continue;
		memmove(rows.items + kept * size, rows.items + i * size, size);
		map[i] = kept++;
	}
	if (kept < rows.count)
		slices_renumber(profile, table, map);
	rows.count = kept;
	memcpy((char *)profile + layouts[table].list, &rows, sizeof(rows));
	free(map);
}
