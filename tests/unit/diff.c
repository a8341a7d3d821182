// SPDX-License-Identifier: GPL-2.0
/* The statistics of kprof diff: against printed tables, and by seeded simulation. */
#include "unit.h"

#include <math.h>
#include <stdio.h>

#include "analysis/diff.h"
#include "analysis/diff_stats.h"

#define ROWS 300
#define TRIALS 400

/* Row 0 has 10%, and the others share the rest as 1 / rank^2, so most get a sample or none. */
struct experiment {
	const char *name;
	unsigned int files[NR_SIDES], samples[NR_SIDES];
	double change; /* to row 0 on side B, in points */
	double drift; /* each row's relative standard deviation from run to run */
	double min_change;
};

struct outcome {
	double alarms, found, covered; /* percentages of the trials */
};

static unsigned short seed[3] = { 1, 2, 3 };

static double draw_normal(void)
{
	double radius = sqrt(-2 * log(1 - erand48(seed)));

	return radius * cos(2 * M_PI * erand48(seed));
}

/* Exact where the count is small, which is where a normal curve would flatter the method. */
static unsigned int draw_count(unsigned int samples, double share)
{
	double mean = samples * share, chance, left;
	unsigned int count = 0;

	if (share >= 1)
		return samples;
	if (share > 0.5)
		return samples - draw_count(samples, 1 - share);
	if (mean > 200)
		return lround(mean + draw_normal() * sqrt(mean * (1 - share)));
	chance = pow(1 - share, samples);
	for (left = erand48(seed) - chance; left > 0 && count < samples; left -= chance) {
		chance *= (samples - count) * share / ((count + 1) * (1 - share));
		count++;
	}
	return count;
}

static void draw_profile(struct profile *profile, const struct experiment *plan, enum side side)
{
	double first = 0.1 + (side == SIDE_B ? plan->change / 100 : 0), shares[ROWS], rest = 0;
	unsigned int samples = plan->samples[side];

	for (int row = 1; row < ROWS; row++)
		rest += shares[row] = 1.0 / ((row + 3) * (row + 3));
	for (int row = 1; row < ROWS; row++)
		shares[row] *= (1 - first) / rest;
	shares[0] = first;
	rest = 0;
	for (int row = 0; row < ROWS; row++)
		rest += shares[row] *= plan->drift ? exp(plan->drift * draw_normal()) : 1;
	for (int row = 0; row < ROWS; row++) {
		samples -= profile->samples.items[row].count =
			draw_count(samples, shares[row] / rest);
		rest -= shares[row];
	}
}

static void run_trial(struct outcome *outcome, const struct experiment *plan,
		      struct profile *profile, struct labels *labels)
{
	const struct query query = { .keys = { KEY_CPU }, .nr_keys = 1 };
	struct diff diff = { .query = &query };

	for (enum side side = 0; side < NR_SIDES; side++) {
		for (unsigned int file = 0; file < plan->files[side]; file++) {
			draw_profile(profile, plan, side);
			assert_ok(diff_add(&diff, side, labels, 0));
		}
	}
	diff_judge(&diff, plan->min_change);
	outcome->alarms += diff.nr_significant > 0;
	vec_for_each(row, &diff.rows) {
		if (strcmp(row->texts[0], "0"))
			continue;
		outcome->found += row->significant && row->delta > 0;
		outcome->covered += fabs(row->delta - plan->change) <= row->ci95;
	}
	diff_free(&diff);
}

static struct outcome simulate(const struct experiment *plan)
{
	struct outcome sum = {};
	struct rules rules = {};
	struct profile profile;
	struct labels labels;

	profile_init(&profile, "simulated");
	profile_add_run(&profile);
	for (int row = 0; row < ROWS; row++)
		vec_push(&profile.samples, (struct sample){ .cpu = row, .task = NO_INDEX });
	labels_init(&labels, &profile, &rules);
	for (int trial = 0; trial < TRIALS; trial++)
		run_trial(&sum, plan, &profile, &labels);
	labels_free(&labels);
	profile_free(&profile);
	sum = (struct outcome){ percent(sum.alarms, TRIALS), percent(sum.found, TRIALS),
				percent(sum.covered, TRIALS) };
	printf("figure: %s, minimum %g: any alarm %.2f%%, 10%% row found %.2f%%, covered %.2f%%\n",
	       plan->name, plan->min_change, sum.alarms, sum.found, sum.covered);
	fflush(stdout);
	return sum;
}

TEST(equal_distributions_seldom_raise_an_alarm)
{
	static const struct experiment plans[] = {
		{ "equal, 50000 a side", { 1, 1 }, { 50000, 50000 }, .drift = 0 },
		{ "equal, 200 a side", { 1, 1 }, { 200, 200 }, .drift = 0 },
		{ "equal, 100 against 50000", { 1, 1 }, { 100, 50000 }, .drift = 0 },
		{ "drifting, 3 files a side", { 3, 3 }, { 50000, 50000 }, .drift = 0.1 },
		{ "drifting, 2 files against 5", { 2, 5 }, { 50000, 50000 }, .drift = 0.1 },
		{ "drifting, 1 file against 3", { 1, 3 }, { 50000, 50000 }, .drift = 0.1 },
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(plans); i++) {
		struct experiment plan = plans[i / 2];

		plan.min_change = i % 2 ? 0 : 0.5;
		ck_assert_msg(simulate(&plan).alarms <= 5, "too many alarms: %s", plan.name);
	}
}
END_TEST

TEST(two_points_in_a_tenth_are_found)
{
	static const struct experiment plans[] = {
		{ "2 points, 50000 a side", { 1, 1 }, { 50000, 50000 }, 2, 0, 0.5 },
		{ "2 points, 50000 a side", { 1, 1 }, { 50000, 50000 }, 2, 0, 0 },
		{ "2 points, drifting 2%, 5 files a side",
		  { 5, 5 },
		  { 50000, 50000 },
		  2,
		  0.02,
		  0.5 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(plans); i++) {
		struct outcome outcome = simulate(&plans[i]);

		ck_assert_double_ge(outcome.found, 95);
		ck_assert_double_eq_tol(outcome.covered, 95, 3.5);
	}
}
END_TEST

TEST(critical_values_are_those_of_the_tables)
{
	static const double at_5_percent[] = { 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365 };
	struct confidence confidence;

	confidence_init(&confidence, 0.05, ARRAY_SIZE(at_5_percent) + 1);
	ck_assert_double_eq_tol(confidence.normal, 1.960, 0.001);
	for (size_t i = 0; i < ARRAY_SIZE(at_5_percent); i++)
		ck_assert_double_eq_tol(confidence.student.items[i], at_5_percent[i], 0.001);
	confidence_free(&confidence);
}
END_TEST

TEST(a_steady_side_lends_a_noisy_one_no_freedom)
{
	const struct estimate steady = { 0.5, 0, 1e9, 3 }, noisy = { 0.5, 2 * 0.01, 1e9, 3 };
	struct confidence confidence;

	confidence_init(&confidence, 0.05, 6);
	ck_assert_double_eq_tol(margin_of_error(&confidence, &steady, &noisy),
				4.303 * 0.1 / sqrt(3), 1e-4);
	confidence_free(&confidence);
}
END_TEST
