// SPDX-License-Identifier: GPL-2.0
/* Building a profile in which each part is stored once. */
#include "base/macros.h"
#include "profile/builder.h"
#include "unit.h"

static struct builder builder;

static void begin(void)
{
	builder_init(&builder, "test");
	profile_add_run(&builder.profile);
}

static uint32_t module(const char *name, uint64_t start, uint64_t load)
{
	const struct image image = { IMAGE_MODULE, .name = name,   .path = "",
				     .note = "",   .build_id = "", .start = start };

	return builder_image(&builder, &image, load, &(bool){ false });
}

TEST(code_that_took_the_place_of_other_code_stays_apart_from_it)
{
	uint32_t image, first, second;
	bool is_new;

	begin();
	image = module("nic", 0x1000, 1);
	ck_assert_uint_eq(module("nic", 0x1000, 1), image);
	ck_assert_uint_ne(module("nic", 0x1000, 2), image);
	ck_assert_uint_ne(module("disk", 0x1000, 1), image);

	first = builder_function(&builder, &(struct function){ image, "poll", 0x1000, 16 });
	second = builder_function(&builder, &(struct function){ image, "xmit", 0x1000, 16 });
	ck_assert_uint_ne(
		builder_function(&builder, &(struct function){ image, "poll", 0x1100, 16 }), first);
	ck_assert_uint_eq(builder_location(&builder, image, first, 0x1008, &is_new), 0);
	ck_assert_uint_eq(builder_location(&builder, image, second, 0x1008, &is_new), 1);
	ck_assert(is_new);
	ck_assert_uint_eq(builder_location(&builder, image, first, 0x1008, &is_new), 0);
	ck_assert(!is_new);
	builder_free(&builder);
}

TEST(each_of_many_stacks_is_stored_once)
{
	const uint32_t count = 100000;

	begin();
	for (int round = 0; round < 2; round++)
		for (uint32_t i = 0; i < count; i++) {
			const uint32_t frames[] = { i % 7, i / 7, 1 };

			if (builder_stack(&builder, frames, 3) != 3 * i)
				ck_abort_msg("stack %u has moved", i);
		}
	ck_assert_uint_eq(builder.profile.frames.count, 3 * count);
	builder_free(&builder);
}

TEST(every_attribute_tells_entries_apart)
{
	const struct attributes different[] = {
		{},
		{ .syscall = "read" },
		{ .run = 1 },
		{ .cpu = 1 },
		{ .frames = 1 },
		{ .task = 1 },
		{ .irq = 1 },
		{ .flags = 1 },
		{ .depth = 1 },
		{ .context = 1 },
		{ .kind = 1 },
	};

	begin();
	for (size_t i = 0; i < 2 * ARRAY_SIZE(different); i++)
		ck_assert_uint_eq(builder_entry(&builder, &different[i % ARRAY_SIZE(different)]),
				  i % ARRAY_SIZE(different));
	ck_assert_uint_eq(builder_entry(&builder, &(struct attributes){ .wait = WAIT_IO }), 0);
	ck_assert_uint_eq(builder.profile.waits.count, 1);
	builder_free(&builder);
}

TEST(an_entry_is_listed_once_for_each_checkpoint_before_which_it_grew)
{
	const struct changes *changes = &builder.changes[SERIES_SAMPLES];

	begin();
	for (uint32_t cpu = 0; cpu < 3; cpu++)
		builder_count(&builder, SERIES_SAMPLES,
			      builder_entry(&builder, &(struct attributes){ .cpu = cpu }), 5);
	builder_mark_saved(&builder);
	builder_count(&builder, SERIES_SAMPLES, 1, 2);
	builder_count(&builder, SERIES_SAMPLES, 1, 4);
	ck_assert_uint_eq(changes->grown.count, 1);
	ck_assert_uint_eq(changes->grown.items[0], 1);
	ck_assert_uint_eq(changes->saved.items[1], 5);
	ck_assert_uint_eq(builder.profile.samples.items[1].count, 11);
	builder_free(&builder);
}
