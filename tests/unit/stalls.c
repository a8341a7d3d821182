// SPDX-License-Identifier: GPL-2.0
/* Shares and their margins when a hypervisor steals time, against a simulated CPU. */
#include "unit.h"

#include <math.h>

#include "profile/stalls.h"

#define PERIOD_NS 1000000
#define PERIODS 20000
#define TRIALS 200

enum part {
	HANDLER,
	MASKED,
	PLAIN,
	NR_PARTS
};

static const double truth[NR_PARTS] = { 0.1, 0.3, 0.6 };
static unsigned short seed[3] = { 4, 5, 6 };

/* Two fifths of the time goes in stalls of that many periods, which only plain code loses. */
static void simulate(struct profile *profile, unsigned int stall, uint32_t flags)
{
	static const uint8_t kinds[] = { KPROF_KIND_CHARGED, KPROF_KIND_LATE, KPROF_KIND_EXACT };
	struct cpu_audit cpu = {};

	profile_init(profile, "simulated");
	profile_add_run(profile);
	for (enum part part = 0; part < NR_PARTS; part++)
		vec_push(&profile->samples,
			 (struct sample){ .context = KPROF_CONTEXT_KERNEL, .kind = kinds[part] });
	while (cpu.taken + cpu.missed[KPROF_MISS_STALLED] < PERIODS) {
		double where = erand48(seed);
		enum part part = where < truth[HANDLER]	  ? HANDLER :
				 where < 1 - truth[PLAIN] ? MASKED :
							    PLAIN;
		uint64_t stolen = erand48(seed) < 2.0 / 3 / stall ? stall : 0;
		uint64_t count = part == PLAIN ? 1 : 1 + stolen;

		profile->samples.items[part].count += count;
		cpu.taken += count;
		cpu.missed[KPROF_MISS_STALLED] += 1 + stolen - count;
		cpu.stall_squares += part == PLAIN ? stolen * stolen : 0;
	}
	profile->runs.items[0].period_ns = PERIOD_NS;
	profile->runs.items[0].flags = flags;
	vec_push(&profile->runs.items[0].cpus, cpu);
	stalls_count_samples(profile);
}

static double periods_of(const struct profile *profile, enum part part)
{
	return profile->samples.items[part].count *
	       sample_periods(profile, &profile->samples.items[part]);
}

/* Of 200 trials at 95%, 178 are four standard deviations short. */
static void assert_margins_hold(unsigned int stall, double widest)
{
	unsigned int covered = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		struct profile profile;
		double all = 0, share, margin;

		simulate(&profile, stall, KPROF_RUN_STALLS);
		for (enum part part = 0; part < NR_PARTS; part++)
			all += periods_of(&profile, part);
		ck_assert_double_eq_tol(all, PERIODS, stall + 1);
		share = 100 * periods_of(&profile, MASKED) / all;
		margin = stalls_margin(stalls_variance(&profile), all * PERIOD_NS,
				       profile.runs.items[0].cpus.items[0].taken, share);
		ck_assert_double_lt(margin, widest);
		covered += fabs(share - 100 * truth[MASKED]) <= margin;
		profile_free(&profile);
	}
	ck_assert_uint_ge(covered, 178);
}

TEST(short_stalls_leave_a_share_within_a_narrow_margin)
{
	assert_margins_hold(4, 1.5);
}

TEST(long_stalls_widen_the_margin_enough)
{
	assert_margins_hold(80, 5);
}

TEST(a_run_of_an_older_module_keeps_its_plain_counts)
{
	struct profile profile;

	simulate(&profile, 4, 0);
	ck_assert_double_eq(periods_of(&profile, PLAIN), profile.samples.items[PLAIN].count);
	profile_free(&profile);
}

TEST(spread_counts_add_up_to_the_periods_and_are_not_weighed_again)
{
	struct profile profile;
	double plain;

	simulate(&profile, 4, KPROF_RUN_STALLS);
	plain = periods_of(&profile, PLAIN);
	stalls_spread(&profile);
	ck_assert_double_eq_tol(profile.samples.items[PLAIN].count, plain, 1);
	ck_assert_double_eq(periods_of(&profile, PLAIN), profile.samples.items[PLAIN].count);
	profile_free(&profile);
}
