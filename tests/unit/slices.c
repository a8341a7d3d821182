// SPDX-License-Identifier: GPL-2.0
/* Slices of time through cuts, joins and shrinking, on random profiles. */
#include "unit.h"

#include "profile/shrink.h"
#include "profile/slices.h"
#include "profile/stretch.h"
#include "saved_random.h"
#include "profile/merge.h"
#include "analysis/waiter.h"
#include "profile/lengths.h"

#define SEEDS 50

/* Its runs all start together. */
static struct profile sliced(long seed)
{
	struct profile profile;

	random_profile(&profile, seed, 3);
	vec_for_each(run, &profile.runs)
		run->unix_ns = 0;
	return profile;
}

/* Frees the profile. */
static uint64_t count_in(struct profile profile, struct stretch stretch)
{
	uint64_t sum = 0;

	if (stretch.to_ns)
		ck_assert_ptr_null(profile_cut(&profile, stretch));
	for (enum series_id id = 0; id < NR_SERIES; id++)
		vec_for_each(entry, &profile.series[id])
			sum += entry->count * (id + 1);
	vec_for_each(counter, &profile.counters)
		sum += counter->count;
	profile_free(&profile);
	return sum;
}

TEST(stretches_on_either_side_of_any_moment_add_up_to_the_whole)
{
	for (long seed = 0; seed < SEEDS; seed++) {
		uint64_t at = RANDOM_SLICE_NS + 50 * seed;

		ck_assert_uint_eq(
			count_in(sliced(seed), (struct stretch){ 0, at }) +
				count_in(sliced(seed), (struct stretch){ at, UINT64_MAX }),
			count_in(sliced(seed), (struct stretch){}));
	}
}

TEST(shrinking_keeps_each_count_in_its_slice)
{
	const struct stretch second = { RANDOM_SLICE_NS, 2 * RANDOM_SLICE_NS };

	for (long seed = 0; seed < SEEDS; seed++) {
		struct profile profile = sliced(seed), copy;
		struct builder builder;

		profile_shrink(&profile,
			       profile_weight(&profile, profile_entry_frames(&profile)) * 9 / 10,
			       &builder);
		profile_init(&copy, "copy");
		profile_append(&copy, &builder.profile);
		builder_free(&builder);
		ck_assert_uint_eq(count_in(copy, second), count_in(sliced(seed), second));
	}
}

TEST(no_slices_are_joined_across_the_mark)
{
	struct profile profile = sliced(1);
	struct run *run = profile.runs.items;

	run->mark_ns = 3 * RANDOM_SLICE_NS;
	slices_widen(run, UINT64_MAX);
	ck_assert_uint_eq(run->slices.count, 2);
	ck_assert_uint_eq(run->slices.items[1].from_ns, run->mark_ns);
	ck_assert_uint_eq(count_in(profile, (struct stretch){ 0, UINT64_MAX }),
			  count_in(sliced(1), (struct stretch){}));
}

TEST(a_wait_is_counted_in_the_stretch_where_it_ended_however_little_time_it_has_there)
{
	for (uint64_t ns = 0; ns < 2; ns++) {
		struct profile profile = sliced(1);
		struct slice *slices = profile.runs.items[0].slices.items;
		struct sample wait = { .task = NO_INDEX, .wait = WAIT_SLEEP, .count = 5000 + ns };
		uint32_t row = vec_push(&profile.waits, wait);
		struct series waits;

		gains_add(&slices[0].gains, GAINS_WAITS, row, FIGURE_COUNT, 5000);
		gains_add(&slices[1].gains, GAINS_WAITS, row, FIGURE_COUNT, ns);
		gains_add(&slices[1].gains, GAINS_WAITS, row, FIGURE_BUCKETS + 40, 1);
		ck_assert_ptr_null(profile_cut(
			&profile, (struct stretch){ RANDOM_SLICE_NS, 2 * RANDOM_SLICE_NS }));
		waits = waiting_time(&profile, SERIES_WAITS);
		ck_assert_uint_gt(waits.count, 0);
		ck_assert_uint_eq(waits.items[waits.count - 1].count, 1);
		ck_assert_uint_eq(lengths_of(&profile, &waits.items[waits.count - 1])->count, 1);
		vec_free(&waits);
		profile_free(&profile);
	}
}
