// SPDX-License-Identifier: GPL-2.0
/* The lengths of waits, and the time of waits that span a drain. */
#include "profile/builder.h"
#include "profile/lengths.h"
#include "unit.h"
#include "profile/settle.h"

#define MS UINT64_C(1000000)

/* Bucket 103 is from 983,040 to 1,048,575 ns, and 182 from 939,524,096 to 1,006,632,959. */
static struct lengths lengths_of_waits(uint64_t short_ones, uint64_t long_ones)
{
	struct lengths all = {};

	lengths_add(&all, &(struct lengths){ long_ones,
					     1000 * MS,
					     0,
					     { &(struct length_bucket){ 182, long_ones }, 1, 1 } });
	lengths_add(
		&all,
		&(struct lengths){
			short_ones, MS, 0, { &(struct length_bucket){ 103, short_ones }, 1, 1 } });
	return all;
}

TEST(p99_leaves_out_one_wait_in_a_hundred_and_no_more)
{
	struct lengths rare = lengths_of_waits(99, 1), common = lengths_of_waits(98, 2);

	ck_assert_uint_eq(lengths_p99_ns(&rare), 1048576);
	ck_assert_uint_eq(lengths_p99_ns(&common), 1000 * MS);
	ck_assert_uint_eq(rare.max_ns, 1000 * MS);
	vec_free(&rare.buckets);
	vec_free(&common.buckets);
}

static void add_sleep(struct builder *builder, uint32_t task, enum kprof_party party, uint64_t ns,
		      struct lengths lengths)
{
	struct link link = { .lock_name = "", .thread = "", .party = party };
	struct attributes wait = { .syscall = profile_string(&builder->profile, ""),
				   .task = task,
				   .wait = WAIT_SLEEP,
				   .link = builder_link(builder, &link) + 1 };
	uint32_t index = builder_entry(builder, &wait);

	builder_count(builder, SERIES_WAITS, index, ns);
	builder_lengths(builder, SERIES_WAITS, index, &lengths);
}

TEST(a_long_wait_goes_whole_to_its_waker_and_one_under_way_to_none)
{
	struct builder builder;
	const struct sample *waits;

	builder_init(&builder, "made up");
	vec_push(&builder.profile.runs, (struct run){});
	add_sleep(&builder, 0, KPROF_PARTY_UNKNOWN, 900, (struct lengths){ .max_ns = 900 });
	add_sleep(&builder, 1, KPROF_PARTY_UNKNOWN, 700, (struct lengths){ .max_ns = 700 });
	add_sleep(&builder, 0, KPROF_PARTY_IRQ, 100,
		  (struct lengths){ .max_ns = 1000, .earlier_ns = 900 });
	add_sleep(&builder, 0, KPROF_PARTY_UNKNOWN, 30, (struct lengths){ .max_ns = 30 });
	profile_settle_waits(&builder.profile);
	waits = builder.profile.waits.items;
	ck_assert_uint_eq(waits[0].count, 30);
	ck_assert_uint_eq(lengths_of(&builder.profile, &waits[0])->max_ns, 30);
	ck_assert_uint_eq(waits[1].count, 700);
	ck_assert_uint_eq(waits[2].count, 1000);
	builder_free(&builder);
}
