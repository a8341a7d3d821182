// SPDX-License-Identifier: GPL-2.0
/* A recording's timeline. */
#include "profile/timeline.h"
#include "unit.h"

#define MOMENT_NS (UINT64_C(1) << KPROF_MOMENT_SHIFT)
#define MOMENTS 100

TEST(a_long_run_keeps_its_samples_in_order_in_a_fixed_number_of_bins)
{
	uint64_t user = 0, idle = 0;
	struct run run = {};
	uint32_t origin;

	for (int stretch = 0; stretch < 64; stretch++) {
		struct run snapshot = {};

		for (uint32_t i = 0; i < 2 * MOMENTS; i++) {
			struct timeline_cell moment = {
				.cpu = i % 2, .bin = UINT32_MAX - 150 + stretch * MOMENTS + i / 2
			};

			moment.counts[stretch < 32 ? KPROF_CONTEXT_USER : KPROF_CONTEXT_IDLE] = 3;
			vec_push(&snapshot.timeline, moment);
		}
		timeline_extend(&run, &snapshot, &origin);
		vec_free(&snapshot.timeline);
	}

	ck_assert_uint_eq(run.bin_ns, 64 * MOMENT_NS);
	ck_assert_uint_eq(run.timeline.count, 2 * 100);
	vec_for_each(cell, &run.timeline) {
		ck_assert_uint_eq(
			cell->counts[cell->bin < 50 ? KPROF_CONTEXT_USER : KPROF_CONTEXT_IDLE],
			3 * 64);
		user += cell->counts[KPROF_CONTEXT_USER];
		idle += cell->counts[KPROF_CONTEXT_IDLE];
	}
	ck_assert_uint_eq(user + idle, 64 * 2 * MOMENTS * 3);
	vec_free(&run.timeline);
}
