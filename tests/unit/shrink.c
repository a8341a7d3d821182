// SPDX-License-Identifier: GPL-2.0
/* Bounding a profile's size. */
#include "base/buffer.h"
#include "base/macros.h"
#include "format/saved.h"
#include "format/saved_format.h"
#include "made_up.h"
#include "profile/merge.h"
#include "profile/shrink.h"
#include "tally.h"
#include "unit.h"

static const struct shape all_distinct = { .cpus = 2,
					   .functions = 160,
					   .tasks = 2,
					   .samples = 100000,
					   .waits = 1000,
					   .depth = 40,
					   .irqs = 1,
					   .hosts = 1,
					   .distinct = true };

static struct profile made_up(const struct shape *shape)
{
	struct profile profile;

	profile_init(&profile, "made up");
	add_made_up_run(&profile, shape, 1);
	return profile;
}

static uint64_t weight_of(const struct profile *profile)
{
	return profile_weight(profile, profile_entry_frames(profile));
}

static void shrink(struct profile *profile, uint64_t goal)
{
	struct builder smaller;
	struct bytes file = {};

	profile_shrink(profile, goal, &smaller);
	*profile = builder_finish(&smaller);
	ck_assert_uint_le(weight_of(profile), goal);
	ck_assert(profile->runs.items[0].flags & RUN_SHRUNK);
	assert_ok(saved_encode(profile, &file));
	ck_assert_uint_le(file.all.count, goal);
	assert_ok(saved_write_path(profile, "saved"));
	vec_free(&file.all);
}

TEST(a_quarter_of_the_room_keeps_the_count_of_every_function)
{
	struct profile profile = made_up(&all_distinct);
	uint64_t before = tally(&profile, TALLY_FUNCTION);

	shrink(&profile, weight_of(&profile) / 4);
	ck_assert_uint_eq(tally(&profile, TALLY_FUNCTION), before);
	profile_free(&profile);
}

TEST(next_to_no_room_still_keeps_every_count)
{
	struct shape shape = all_distinct;
	struct profile profile;
	uint64_t before;

	shape.tasks = 20000;
	shape.functions = 16000;
	profile = made_up(&shape);
	before = tally(&profile, TALLY_PLACE);
	shrink(&profile, MIB / 2);
	ck_assert_uint_eq(tally(&profile, TALLY_PLACE), before);
	profile_free(&profile);
}

TEST(hot_stacks_stay_whole)
{
	struct profile profile = made_up(&all_distinct);
	const uint64_t hot = UINT64_C(1) << 32;
	uint64_t frames = 0;

	for (size_t i = 0; i < profile.samples.count; i += 100) {
		profile.samples.items[i].count = hot;
		frames += profile.samples.items[i].depth;
	}
	shrink(&profile, weight_of(&profile) / 4);
	vec_for_each(entry, &profile.samples) {
		if (entry->count >= hot && entry->flags & SAMPLE_SHORTENED)
			ck_abort_msg("a hot stack was shortened");
		if (entry->count >= hot)
			frames -= entry->depth;
	}
	ck_assert_uint_eq(frames, 0);
	profile_free(&profile);
}

TEST(a_run_that_was_joined_to_another_cannot_be_merged_in_again)
{
	struct shape shape = all_distinct;
	struct profile profile, later;

	shape.samples = 100;
	profile = made_up(&shape);
	later = made_up(&shape);
	later.runs.items[0].id[0]++;
	later.runs.items[0].unix_ns += later.runs.items[0].duration_ns;
	assert_ok(profile_merge(&profile, &later));
	shrink(&profile, MIB);
	ck_assert_uint_eq(profile.runs.count, 1);
	ck_assert_uint_eq(profile.runs.items[0].duration_ns, 2 * later.runs.items[0].duration_ns);
	ck_assert_uint_eq(tally(&profile, TALLY_ALL), 2 * tally(&later, TALLY_ALL));
	assert_error(profile_merge(&profile, &later), "twice");
	profile_free(&later);
	profile_free(&profile);
}
