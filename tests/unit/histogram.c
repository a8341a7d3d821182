// SPDX-License-Identifier: GPL-2.0
/* The module's hash table, built for user space. */
#include <stdlib.h>

#include "table/histogram.h"
#include "unit.h"

static void init(struct histogram *h, size_t bytes)
{
	histogram_init(h, malloc(bytes), bytes, 1);
}

/* Keys of 1 to 5 words, which differ only in their last. */
static u64 *value_of(struct histogram *h, u64 n)
{
	u64 key[5] = {};
	u32 words = n % 5 + 1;

	key[words - 1] = n / 5;
	return histogram_get(h, key, words);
}

static u64 fill(struct histogram *h, u64 from)
{
	u64 *value;

	for (; (value = value_of(h, from)); from++) {
		ck_assert_uint_eq(*value, 0);
		*value = from + 1;
	}
	return from;
}

static void assert_holds(struct histogram *h, u64 count)
{
	struct histogram_entry *entry;
	u64 n = 0;

	histogram_for_each(h, entry)
		ck_assert_uint_eq(*(u64 *)histogram_value(entry), ++n);
	ck_assert_uint_eq(n, count);
	for (n = 0; n < count; n++)
		ck_assert_uint_eq(*value_of(h, n), n + 1);
	ck_assert_uint_eq(h->entries, count);
}

TEST(a_full_table_refuses_new_keys_and_keeps_the_old)
{
	struct histogram h;
	u64 count;

	init(&h, 8192);
	ck_assert(!histogram_half_full(&h));
	count = fill(&h, 0);
	ck_assert_uint_gt(count, 150);
	ck_assert(histogram_half_full(&h));
	assert_holds(&h, count);
	free(h.words);
}

TEST(a_cleared_table_gives_zeroed_values)
{
	struct histogram h;
	u64 count;

	init(&h, 1024);
	count = fill(&h, 0);
	histogram_clear(&h);
	assert_holds(&h, 0);
	ck_assert_uint_eq(fill(&h, 0), count);
	free(h.words);
}

/* Small steps cross the sizes at which the buckets double and take more than was added. */
TEST(a_full_table_moves_to_any_larger_block)
{
	struct histogram h;
	u64 count;

	init(&h, HISTOGRAM_MIN_BYTES);
	count = fill(&h, 0);
	for (size_t bytes = HISTOGRAM_MIN_BYTES; bytes < 5000; bytes += 40) {
		void *old = h.words;

		histogram_move(&h, malloc(bytes), bytes);
		free(old);
		assert_holds(&h, count);
		count = fill(&h, count);
	}
	free(h.words);
}
