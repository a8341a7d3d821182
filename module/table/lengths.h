/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How long the waits of each key took. Most keys have only a few lengths, so each bucket that is in
 * use is an entry of a second table, beside the collector's own.
 */
#ifndef KPROF_TABLE_LENGTHS_H
#define KPROF_TABLE_LENGTHS_H

#include "table/store.h"

/* It opens each value of the collector's table. Its flush sets it, or leaves 0 if there is no room. */
struct stored_as {
	u64 key;
};

/* As struct kprof_irq_record numbers them, but with no last one. */
static __always_inline unsigned int bucket_of(u64 ns)
{
	unsigned int shift = fls64(ns | 256) - 4;

	return (shift - 5) * 8 + (ns >> shift);
}

/* With interrupts off. Returns the bucket's count, which is 1 if it is new and 0 if there is no room. */
static __always_inline u64 lengths_count(struct bank_part *part, const struct stored_as *value,
					 enum kprof_length of, u64 ns)
{
	const u64 key = (u64)((const u64 *)value - part->table.words) << 16 | of << 8 |
			min(bucket_of(ns), KPROF_LENGTH_BUCKETS - 1U);
	struct length_counts *counts = histogram_get(&part->lengths, &key, 1);

	if (unlikely(!counts))
		return 0;
	counts->max_ns = max(counts->max_ns, ns);
	return ++counts->count;
}

/* For a wait that is under way. */
void lengths_add_unfinished(struct store *store, u32 key, unsigned int cpu, enum kprof_length of,
			    u64 ns);

/* After the collector's own table. Returns how many found no room, of keys that did. */
u64 lengths_flush(struct store *store, struct bank_part *part, unsigned int cpu);

void lengths_output(struct output *out, const struct store *store);

#endif
