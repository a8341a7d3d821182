// SPDX-License-Identifier: GPL-2.0
/* Sums each profile into rows that both sides share, and decides which rows have changed. */
#include "analysis/diff.h"

#include <math.h>
#include <string.h>

#include "analysis/diff_stats.h"
#include "base/alloc.h"
#include "profile/lengths.h"

#define ERROR_CHANCE 0.05

/* A cost for each unit is taken as a share of so many times the first file's, to keep it small. */
#define UNIT_SCALE 1000

/* The non-idle samples of one profile, or of one of its rows. */
struct busy {
	uint64_t samples;
	double weight, squared_weights, ns;
};

/* A wait is to its series what a sample of that length is to samples. */
static void add_waits(struct busy *busy, const struct profile *profile, const struct sample *wait,
		      enum series_unit unit)
{
	const struct lengths *lengths = lengths_of(profile, wait);
	double ns = wait->count * (unit == UNIT_MICROSECONDS ? 1e3 : 1);

	busy->samples += lengths->count;
	busy->weight += ns;
	busy->squared_weights += lengths->max_ns ? lengths_squares(lengths) : ns * ns;
	busy->ns += ns;
}

static void busy_add(struct busy *busy, const struct labels *labels,
		     const struct selection *selection, const struct sample *sample)
{
	const struct profile *profile = labels->profile;
	double weight = sample_weight(selection, sample);

	if (sample->wait) {
		add_waits(busy, profile, sample, labels->series->unit);
		return;
	}
	busy->samples += sample->count;
	busy->weight += sample->count * weight;
	busy->squared_weights += sample->count * weight * weight;
	busy->ns += sample->count * sample_periods(profile, sample) *
		    profile->runs.items[sample->run].period_ns;
}

/* 0 unless samples stand for time. */
static double timed_ns(const struct profile *profile, bool of_waits)
{
	double ns = 0;

	vec_for_each(run, &profile->runs) {
		if (!run->period_ns && !of_waits)
			return 0;
		ns += run->duration_ns;
	}
	return ns;
}

static uint32_t find_row(struct diff *diff, struct labels *labels, const struct sample *sample)
{
	const struct query *query = diff->query;
	const char *texts[NR_KEYS] = {};
	uint32_t index;

	for (size_t i = 0; i < query->nr_keys; i++) {
		enum key key = query->keys[i];
		const char *text = label_value(labels, key, label_sample(labels, key, sample)).text;
		const char *unnamed;
		char *cut;

		/* An offset means other code in another build. */
		unnamed = key == KEY_SYMBOL || key == KEY_SITE ? strstr(text, "unknown+") : NULL;
		cut = unnamed ? xasprintf("%.*sunknown", (int)(unnamed - text), text) : NULL;
		texts[i] = intern_string(&diff->strings, cut ?: text);
		free(cut);
	}
	index = intern_bytes(&diff->tuples, texts, query->nr_keys * sizeof(*texts));
	if (index == diff->rows.count)
		vec_push(&diff->rows,
			 (struct diff_row){ .texts = diff->tuples.keys.items[index].bytes });
	return index;
}

static void add_shares(struct diff *diff, enum side side, const struct busy *rows, size_t count,
		       const struct busy *all, double whole, double ns)
{
	for (size_t i = 0; i < count; i++) {
		struct diff_sums *sums = &diff->rows.items[i].sums[side];
		double share = rows[i].weight / whole;

		sums->shares += share;
		sums->squares += share * share;
		sums->cpus += ns ? rows[i].ns / ns : 0;
	}
	diff->sides[side].files++;
	diff->sides[side].samples += all->samples;
	diff->sides[side].untimed |= !ns;
	/* Samples of unequal weight tell as much as a smaller number of equal ones. */
	diff->sides[side].noise += all->squared_weights / (all->weight * whole);
}

struct error *diff_add(struct diff *diff, enum side side, struct labels *labels, double units)
{
	const struct profile *profile = labels->profile;
	bool of_waits = labels->series->unit != UNIT_SAMPLES;
	struct selection selection;
	VEC(struct busy) rows = {};
	struct busy all = {};
	double whole;

	selection_build(&selection, labels, diff->query, ALL_KEYS);
	for (size_t i = 0; i < labels->series->count; i++) {
		const struct sample *sample = &labels->series->items[i];
		uint32_t row;

		if (sample->context == KPROF_CONTEXT_IDLE)
			continue;
		busy_add(&all, labels, &selection, sample);
		if (!selection.chosen[i])
			continue;
		row = find_row(diff, labels, sample);
		while (rows.count <= row)
			vec_push(&rows, (struct busy){});
		busy_add(&rows.items[row], labels, &selection, sample);
	}

	/* One CPU may well wait for no lock. Each of its shares is then exactly 0. */
	if (of_waits && !all.weight)
		all = (struct busy){ .weight = 1, .squared_weights = 1e-9 };
	if (units && !diff->unit_ns)
		diff->unit_ns = all.ns ? all.ns / units : 1;
	whole = units && all.ns ? all.weight * UNIT_SCALE * diff->unit_ns * units / all.ns :
				  all.weight;
	if (all.weight)
		add_shares(diff, side, rows.items, rows.count, &all, whole,
			   timed_ns(profile, of_waits));
	if (all.ns && !of_waits)
		diff->sides[side].noise +=
			stalls_variance(profile) / (all.ns * all.ns) * all.weight / whole;
	vec_free(&rows);
	selection_free(&selection);
	if (all.weight)
		return NULL;
	return error_new("%s has no non-idle samples, so no shares to compare; profile the "
			 "machine under load, or choose busy CPUs",
			 profile->origin);
}

static struct estimate estimate(const struct diff *diff, const struct diff_row *row, enum side side)
{
	const struct diff_sums *sums = &row->sums[side];
	double files = diff->sides[side].files;

	return (struct estimate){
		.share = sums->shares / files,
		.squares = fmax(sums->squares - sums->shares * sums->shares / files, 0),
		.samples = files * files / diff->sides[side].noise,
		.files = diff->sides[side].files,
	};
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct diff_row *a = left, *b = right;
	const struct diff *diff = context;
	int order = COMPARE(b->significant, a->significant);

	if (!order)
		order = COMPARE(fabs(b->delta), fabs(a->delta));
	for (size_t i = 0; !order && i < diff->query->nr_keys; i++)
		order = strverscmp(a->texts[i], b->texts[i]);
	return order;
}

/* For a share of 1. */
static double points_of(const struct diff *diff)
{
	return diff->unit_ns ? 100 * UNIT_SCALE : 100;
}

/* Returns how many rows are large enough to change by min_change: no other can raise an alarm. */
static size_t measure_rows(struct diff *diff, double min_change)
{
	size_t candidates = 0;

	vec_for_each(row, &diff->rows) {
		for (enum side side = 0; side < NR_SIDES; side++) {
			const struct diff_side *whole = &diff->sides[side];

			row->percent[side] =
				points_of(diff) * row->sums[side].shares / whole->files;
			row->cpus[side] = whole->untimed ? 0 : row->sums[side].cpus / whole->files;
		}
		row->delta = row->percent[SIDE_B] - row->percent[SIDE_A];
		candidates += row->percent[SIDE_A] + row->percent[SIDE_B] >= min_change;
	}
	return candidates;
}

void diff_judge(struct diff *diff, double min_change)
{
	size_t files = diff->sides[SIDE_A].files + diff->sides[SIDE_B].files;
	size_t candidates = measure_rows(diff, min_change);
	struct confidence alone, together;

	confidence_init(&alone, ERROR_CHANCE, files);
	confidence_init(&together, ERROR_CHANCE / MAX(candidates, 1), files);
	vec_for_each(row, &diff->rows) {
		struct estimate a = estimate(diff, row, SIDE_A), b = estimate(diff, row, SIDE_B);

		row->ci95 = points_of(diff) * margin_of_error(&alone, &a, &b);
		row->significant =
			fabs(row->delta) >= min_change &&
			fabs(row->delta) > points_of(diff) * margin_of_error(&together, &a, &b);
		diff->nr_significant += row->significant;
	}
	confidence_free(&alone);
	confidence_free(&together);
	if (diff->rows.count)
		qsort_r(diff->rows.items, diff->rows.count, sizeof(struct diff_row), compare_rows,
			diff);
}

void diff_free(struct diff *diff)
{
	vec_free(&diff->rows);
	intern_free(&diff->tuples);
	intern_free(&diff->strings);
}
