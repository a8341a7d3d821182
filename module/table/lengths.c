// SPDX-License-Identifier: GPL-2.0
/* In a bank a length belongs to a place in a table, and in the store to a key's number. */
#include "table/lengths.h"

struct length_key {
	u32 key;
	u16 cpu;
	u8 of, bucket;
} __aligned(8);

static bool add(struct store *store, struct length_key key, const struct length_counts *from)
{
	struct length_counts *to = store_get(store, STORE_LENGTHS, &key, sizeof(key), sizeof(*to));

	if (to) {
		to->count += from->count;
		to->max_ns = max(to->max_ns, from->max_ns);
	}
	return to;
}

void lengths_add_unfinished(struct store *store, u32 key, unsigned int cpu, enum kprof_length of,
			    u64 ns)
{
	add(store, (struct length_key){ key, cpu, of }, &(struct length_counts){ 0, ns });
}

u64 lengths_flush(struct store *store, struct bank_part *part, unsigned int cpu)
{
	struct histogram_entry *entry;
	u64 dropped = 0;

	histogram_for_each(&part->lengths, entry) {
		const struct stored_as *value = (void *)(part->table.words + (entry->key[0] >> 16));
		const struct length_key key = { value->key, cpu, entry->key[0] >> 8,
						entry->key[0] };
		const struct length_counts *counts = histogram_value(entry);

		if (key.key && !add(store, key, counts))
			dropped += counts->count;
	}
	return dropped;
}

void lengths_output(struct output *out, const struct store *store)
{
	struct histogram_entry *entry;

	store_for_each(store, STORE_LENGTHS, entry) {
		const struct length_key *key = (void *)entry->key;
		const struct length_counts *counts = histogram_value(entry);
		struct kprof_lengths_record record = {
			.key = key->key,
			.cpu = key->cpu,
			.of = key->of,
			.bucket = key->bucket,
			.count = counts->count,
			.max_ns = counts->max_ns,
		};

		output_record(out, KPROF_RECORD_LENGTHS, &record, sizeof(record), NULL, 0);
	}
}
