// SPDX-License-Identifier: GPL-2.0
/* Keys samples by location, so that code that has gone keeps its own. */
#include <linux/sched.h>

#include "table/names.h"
#include "table/totals.h"

struct total_key {
	u32 cpu;
	u32 location; /* or 0 */
	union key_head head;
};

/*
 * The run may go unread for months, and each CPU would then need an entry for every instruction.
 * So once the store is half full, a new one goes to the start of its function.
 */
static unsigned long coarsen(struct store *store, struct total_key *key, unsigned long address)
{
	const struct location_key where = location_key(address);
	const struct location *known = store_find(store, STORE_LOCATIONS, &where, sizeof(where));
	struct location location = known ? *known : (struct location){};

	key->location = location.number;
	if (store_find(store, STORE_TOTALS, key, sizeof(*key)) ||
	    !(location.named || name_location(store, &location, address)) || !location.symbol)
		return address;
	key->head.flags |= KPROF_SAMPLE_COARSE;
	return address - location.offset;
}

bool totals_add(struct store *store, unsigned int cpu, struct histogram_entry *entry)
{
	struct total_key key = { .cpu = cpu, .head.word = entry->key[0] };
	struct counts *to;

	if (key.head.kernel_depth) {
		unsigned long address = entry->key[1];

		if (key.head.kind != KPROF_KIND_CHARGED && store_used(store) >= store->cap / 2)
			address = coarsen(store, &key, address);
		key.location = location_number(store, address);
		if (!key.location)
			return false;
	}
	to = store_get(store, STORE_TOTALS, &key, sizeof(key), sizeof(*to));
	if (to)
		counts_add(to, histogram_value(entry));
	return to;
}

void totals_output(struct output *out, const struct store *store)
{
	struct histogram_entry *entry;

	store_for_each(store, STORE_TOTALS, entry) {
		const struct total_key *key = (void *)entry->key;
		struct kprof_sample_record record =
			sample_record(key->head, histogram_value(entry));
		u64 frame = key->location;

		record.cpu = key->cpu;
		output_record(out, KPROF_RECORD_SAMPLE, &record, sizeof(record), &frame,
			      record.kernel_depth * sizeof(frame));
		cond_resched();
	}
}
