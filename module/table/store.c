// SPDX-License-Identifier: GPL-2.0
/* Grows the store's tables within its cap, and decides what lasts from one drain to the next. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "lock.h"
#include "table/memory.h"
#include "table/store.h"

#define FIRST_BYTES SZ_16K

/* The recorder has a copy of all that is numbered, so this bounds its memory too. */
#define MOST_KEPT_BYTES SZ_16M

void store_init(struct store *store, enum store_mode mode, size_t cap)
{
	store->mode = mode;
	store->cap = store->room = cap;
}

void store_raise_cap(struct store *store, size_t cap)
{
	if (cap <= store->cap)
		return;
	store->room += cap - store->cap;
	store->cap = cap;
}

void store_deinit(struct store *store)
{
	int i;

	for (i = 0; i < NR_STORE_TABLES; i++)
		kvfree(store->tables[i].words);
	kvfree(store->outbox.data);
}

size_t store_used(const struct store *store)
{
	size_t words = 0;
	int i;

	for (i = 0; i < NR_STORE_TABLES; i++)
		words += store->tables[i].used;
	return words * sizeof(u64) + store->outbox.size;
}

/* Gives all of the room back, since the next load may fill different tables. */
static void start_afresh(struct store *store)
{
	store_deinit(store);
	memset(store->tables, 0, sizeof(store->tables));
	memset(store->sent, 0, sizeof(store->sent));
	memset(store->recent, 0, sizeof(store->recent));
	store->outbox.data = NULL;
	store->outbox_capacity = 0;
	store->room = store->cap;
	store->continued = store->refused = false;
}

/* Naming an address is slow, so even a recording without ids keeps its names. */
void store_clear(struct store *store, bool drained)
{
	int i;

	assert_locked();
	store->outbox.size = 0;
	for (i = store->mode == STORE_IDS ? STORE_TOTALS : STORE_TASKS; i < NR_STORE_TABLES; i++)
		if (store->tables[i].words)
			histogram_clear(&store->tables[i]);
	if (store->mode == STORE_LOAD_TIME || !drained || store->refused ||
	    store->outbox_capacity > store->cap / 2 ||
	    store_used(store) > min_t(size_t, store->cap / 4, MOST_KEPT_BYTES)) {
		start_afresh(store);
	} else if (store->mode == STORE_IDS) {
		for (i = 0; i < STORE_TOTALS; i++)
			store->sent[i] = histogram_mark(&store->tables[i]);
		store->continued = true;
	}
}

/* A recording may have far more waits than samples, so the last quarter is for samples alone. */
static size_t usable_room(const struct store *store)
{
	if (!store->collecting || store->mode == STORE_LOAD_TIME)
		return store->room;
	return store->room - min(store->room, store->cap / 4);
}

/* Near the cap a block takes half of what is left, so that it does not starve the others. */
static void *larger_block(struct store *store, size_t *bytes)
{
	size_t more = min(max_t(size_t, *bytes, FIRST_BYTES),
			  round_down(usable_room(store) / 2, (size_t)FIRST_BYTES));
	void *memory = NULL;

	assert_locked();
	if (more && !store->short_of_memory) {
		memory = memory_alloc(*bytes + more, 0, NUMA_NO_NODE);
		store->short_of_memory = !memory;
	}
	if (!memory) {
		store->refused = true;
		return NULL;
	}
	store->room -= more;
	*bytes += more;
	return memory;
}

bool store_grow(struct store *store, enum store_table which, size_t value_bytes)
{
	struct histogram *table = &store->tables[which];
	size_t bytes = (size_t)table->capacity * sizeof(u64);
	void *old = table->words, *memory = larger_block(store, &bytes);

	if (!memory)
		return false;
	if (old)
		histogram_move(table, memory, bytes);
	else
		histogram_init(table, memory, bytes, WORDS(value_bytes));
	kvfree(old);
	return true;
}

bool store_grow_outbox(struct store *store, size_t bytes)
{
	while (bytes > store->outbox_capacity - store->outbox.size) {
		void *memory = larger_block(store, &store->outbox_capacity);

		if (!memory)
			return false;
		if (store->outbox.size)
			memcpy(memory, store->outbox.data, store->outbox.size);
		kvfree(store->outbox.data);
		store->outbox.data = memory;
	}
	return true;
}

u32 store_number(struct store *store, enum store_table which, const void *key, size_t key_bytes)
{
	struct numbered *value = store_get(store, which, key, key_bytes, sizeof(*value));

	if (value && !value->number)
		value->number = store->tables[which].entries;
	return value ? value->number : 0;
}

bool store_post(struct store *store, enum kprof_record_type type, void *fixed, size_t fixed_size,
		const void *tail, size_t tail_size)
{
	if (!store_reserve(store, fixed_size + round_up(tail_size, sizeof(u64))))
		return false;
	output_record(&store->outbox, type, fixed, fixed_size, tail, tail_size);
	return true;
}
