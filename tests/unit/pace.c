// SPDX-License-Identifier: GPL-2.0
/* When the module's samples fall due, built for user space. */
#include <math.h>

#include "made_up.h"
#include "source/pace.h"
#include "unit.h"

#define PERIOD 1000000
#define START 123456789

TEST(one_sample_falls_due_in_each_period)
{
	struct pace pace;

	pace_init(&pace, PERIOD, START, 1);
	for (u64 period = 0; period < 10000; period++) {
		ck_assert_uint_eq((pace.due_ns - START) / PERIOD, period);
		ck_assert_uint_eq(pace_advance(&pace, pace.due_ns - 1), 0);
		ck_assert_uint_ge(pace_advance(&pace, pace.due_ns), 1);
	}
}

TEST(late_ticks_of_any_delay_account_for_every_period)
{
	u64 now = START, due = 0, state = 2;
	struct pace pace;

	pace_init(&pace, PERIOD, START, 2);
	for (int tick = 0; tick < 10000; tick++) {
		now += (u64)pick_below(&state, 1000) << pick_below(&state, 32);
		due += pace_advance(&pace, now);
		ck_assert_uint_gt(pace.due_ns, now);
		ck_assert_uint_le(due - (now - START) / PERIOD, 1);
	}
}

/* Work that repeats with the sampler's own period is what a fixed phase gets wrong. */
TEST(every_tenth_of_the_period_gets_a_tenth_of_the_samples)
{
	const int samples = 100000;
	int counts[10] = {};
	struct pace pace;

	pace_init(&pace, PERIOD, 0, 3);
	for (int i = 0; i < samples; i++) {
		counts[pace.due_ns % PERIOD * 10 / PERIOD]++;
		pace_advance(&pace, pace.due_ns);
	}
	for (int i = 0; i < 10; i++)
		ck_assert_double_eq_tol(counts[i], samples * 0.1, 4 * sqrt(samples * 0.1 * 0.9));
}
