// SPDX-License-Identifier: GPL-2.0
/* Clears every figure, and adds up again the gains of the slices whose middles are in the stretch. */
#include "profile/stretch.h"

#include "base/alloc.h"
#include "base/macros.h"
#include "profile/lengths.h"
#include "profile/slices.h"

#define LONGEST_SECONDS 1e9

/* Returns where the number ends. */
static const char *read_seconds(const char *text, uint64_t *ns)
{
	size_t length = strspn(text, "0123456789.");
	char *number = xasprintf("%.*s", (int)length, text), *end;
	double seconds = strtod(number, &end);

	length = seconds <= LONGEST_SECONDS ? end - number : 0;
	if (length)
		*ns = seconds * 1e9;
	free(number);
	return text + length;
}

struct error *stretch_parse(struct stretch *stretch, const char *text)
{
	const char *dash;

	*stretch = (struct stretch){ 0, UINT64_MAX };
	dash = read_seconds(text, &stretch->from_ns);
	if (*dash != '-' || *read_seconds(dash + 1, &stretch->to_ns) ||
	    stretch->from_ns >= stretch->to_ns)
		return error_new(
			"--time cannot be '%s'; give FROM-TO in seconds from the start, as in 2-4.5, 10- or -3",
			text);
	return NULL;
}

static uint64_t start_of(const struct profile *profile)
{
	uint64_t unix_ns = UINT64_MAX;

	vec_for_each(run, &profile->runs)
		unix_ns = MIN(unix_ns, run->unix_ns);
	return unix_ns;
}

static bool holds(struct stretch stretch, uint64_t offset_ns, const struct slice *slice)
{
	uint64_t middle = offset_ns + slice->from_ns + (slice->to_ns - slice->from_ns) / 2;

	return middle >= stretch.from_ns && middle < stretch.to_ns;
}

static struct error *find_edges(const struct profile *profile, struct stretch wanted,
				struct stretch *found)
{
	uint64_t start = start_of(profile), end = 0, widest = 0;

	*found = (struct stretch){ UINT64_MAX, 0 };
	vec_for_each(run, &profile->runs) {
		if (!run->slices.count)
			return error_new(
				"%s%s %s, so --time cannot divide it; use a finished recording of this kprof",
				profile->runs.count > 1 ? "a run in " : "", profile->origin,
				run->flags & RUN_CHECKPOINT ?
					"is a checkpoint, which has only totals" :
					"has only totals");
		vec_for_each(slice, &run->slices) {
			end = MAX(end, run->unix_ns - start + slice->to_ns);
			widest = MAX(widest, slice->to_ns - slice->from_ns);
			if (!holds(wanted, run->unix_ns - start, slice))
				continue;
			found->from_ns = MIN(found->from_ns, run->unix_ns - start + slice->from_ns);
			found->to_ns = MAX(found->to_ns, run->unix_ns - start + slice->to_ns);
		}
	}
	if (found->to_ns)
		return NULL;
	return error_new(
		"%s has nothing in that stretch: it lasts %.2f s, in slices of up to %.3f s; give --time a wider one within that",
		profile->origin, end / 1e9, widest / 1e9);
}

/* Drops the other slices, and returns the gains of these. None exceeds its figure, whatever a file says. */
static gains take_gains(struct profile *profile, uint32_t index, struct stretch stretch,
			uint64_t offset_ns)
{
	struct run *run = &profile->runs.items[index];
	gains all = {};
	size_t kept = 0;

	vec_for_each(slice, &run->slices) {
		if (!holds(stretch, offset_ns, slice)) {
			vec_free(&slice->gains);
			continue;
		}
		if (slice->gains.count)
			vec_append(&all, slice->gains.items, slice->gains.count);
		run->slices.items[kept++] = *slice;
	}
	run->slices.count = kept;
	gains_join(&all);
	gains_sort(&all);
	vec_for_each(gain, &all) {
		const uint64_t *figure = gain_figure(profile, index, gain);

		gain->value = MIN(gain->value,
				  figure ? *figure : (uint64_t)INT64_MAX / KPROF_LENGTH_BUCKETS);
	}
	return all;
}

/* Only the worst of all has its own time and stack. Another is known to within its slice. */
static void place_latencies(struct profile *profile, const struct run *run,
			    const uint64_t *worst_of_all)
{
	vec_for_each(slice, &run->slices) {
		vec_for_each(gain, &slice->gains) {
			struct latency *latency;

			if (gain->table != GAINS_LATENCIES || gain->figure != FIGURE_MAX)
				continue;
			latency = &profile->latencies.items[gain->row];
			if (gain->value != latency->max_ns ||
			    gain->value == worst_of_all[gain->row])
				continue;
			latency->at_ns = slice->from_ns + (slice->to_ns - slice->from_ns) / 2;
			latency->depth = latency->flags = 0;
		}
	}
}

static void add_length(struct profile *profile, const struct gain *gain)
{
	struct sample *entry = &profile->series[gain->table].items[gain->row];
	struct length_bucket bucket = { gain->figure - FIGURE_BUCKETS, gain->value };
	struct lengths more = { .max_ns = gain->value };

	if (gain->figure != FIGURE_MAX)
		more = (struct lengths){ gain->value, .buckets = { .items = &bucket, .count = 1 } };
	/* Settling can leave a wait no time in the slice where it ended. It must still be counted. */
	entry->count = MAX(entry->count, !!more.count);
	if (!entry->lengths)
		entry->lengths = vec_push(&profile->lengths, (struct lengths){}) + 1;
	lengths_add(&profile->lengths.items[entry->lengths - 1], &more);
}

static void clear_lengths(struct profile *profile)
{
	vec_for_each(lengths, &profile->lengths) {
		vec_free(&lengths->buckets);
		*lengths = (struct lengths){};
	}
}

static void cut_timeline(struct run *run)
{
	uint64_t from = run->slices.count ? run->slices.items[0].from_ns : 0;
	uint64_t to = run->slices.count ? run->slices.items[run->slices.count - 1].to_ns : 0;
	size_t kept = 0;

	vec_for_each(cell, &run->timeline) {
		uint64_t middle = cell->bin * run->bin_ns + run->bin_ns / 2;

		if (middle >= from && middle < to)
			run->timeline.items[kept++] = *cell;
	}
	run->timeline.count = kept;
}

#define HAS(name, type, condition)                                     \
	static bool name(const void *item, UNUSED const void *context) \
	{                                                              \
		const struct type *row = item;                         \
                                                                       \
		return condition;                                      \
	}

HAS(has_samples, sample, row->count)
HAS(has_runs, irq_stat, row->count || row->total_ns)
HAS(has_ipis, ipi_sender, row->count)
HAS(has_delays, latency, row->count)

static void drop_empty_rows(struct profile *profile)
{
	for (enum series_id id = 0; id < NR_SERIES; id++)
		profile_keep_rows(profile, series_gains(id), has_samples, NULL);
	profile_keep_rows(profile, GAINS_IRQS, has_runs, NULL);
	profile_keep_rows(profile, GAINS_WORK, has_runs, NULL);
	profile_keep_rows(profile, GAINS_SENDERS, has_ipis, NULL);
	profile_keep_rows(profile, GAINS_LATENCIES, has_delays, NULL);
}

struct error *profile_cut(struct profile *profile, struct stretch stretch)
{
	uint64_t start = start_of(profile), *worst;
	struct stretch found;
	struct error *err = find_edges(profile, stretch, &found);
	gains *of_run;

	if (err)
		return err;
	profile->stretch = found;
	of_run = xcalloc(profile->runs.count, sizeof(*of_run));
	worst = xcalloc(profile->latencies.count, sizeof(*worst));
	for (size_t i = 0; i < profile->latencies.count; i++)
		worst[i] = profile->latencies.items[i].max_ns;
	for (uint32_t i = 0; i < profile->runs.count; i++)
		of_run[i] = take_gains(profile, i, stretch, profile->runs.items[i].unix_ns - start);
	profile_clear_figures(profile);
	clear_lengths(profile);
	for (uint32_t i = 0; i < profile->runs.count; i++) {
		vec_for_each(gain, &of_run[i]) {
			uint64_t *figure = gain_figure(profile, i, gain);

			if (figure)
				*figure = gain->value;
			else
				add_length(profile, gain);
		}
		vec_free(&of_run[i]);
		place_latencies(profile, &profile->runs.items[i], worst);
		cut_timeline(&profile->runs.items[i]);
	}
	drop_empty_rows(profile);
	free(of_run);
	free(worst);
	return NULL;
}
