// SPDX-License-Identifier: GPL-2.0
/* Slices of time through cuts, joins and shrinking, on random profiles. */
#include "unit.h"

#include "profile/shrink.h"
#include "profile/slices.h"
#include "profile/stretch.h"
#include "saved_random.h"
#include "profile/merge.h"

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
