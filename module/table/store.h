/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a run's banks are flushed to: tables that grow up to a cap. names.c, ids.c, totals.c and
 * the collectors each own some of them.
 */
#ifndef KPROF_TABLE_STORE_H
#define KPROF_TABLE_STORE_H

#include <linux/sizes.h>

#include "symbols/kernel.h"
#include "table/bank.h"
#include "table/output.h"

enum store_table {
	/* These number their entries from 1, and a recording keeps them from drain to drain. */
	STORE_IMAGES,
	STORE_SYMBOLS,
	STORE_LOCATIONS,
	STORE_TASKS,
	STORE_STACKS,
	STORE_LINKS,
	STORE_KEYS,
	STORE_FUNCTIONS, /* it is kept too, but has no numbers */

	/* These hold counts. */
	STORE_TOTALS,
	STORE_LENGTHS,
	STORE_COLLECTED, /* the first of one for each collector */
	NR_STORE_TABLES = STORE_COLLECTED + MAX_COLLECTORS
};

/* The value in the tables of images, symbols, tasks, stacks, links and keys. */
struct numbered {
	u32 number;
};

struct location {
	u32 number;
	u32 image;
	u32 symbol;
	u32 offset : 31; /* in that symbol */
	u32 named : 1; /* image, symbol and offset are final */
};

/* What a sample with no callers was last found to be, to save its two look-ups. */
struct recent_site {
	u64 address, head, syscall; /* no sample has a head of 0, as a free slot does */
	u32 task, key, offset;
};

#define RECENT_BITS 12

enum store_mode {
	STORE_LOAD_TIME,
	STORE_RECORDS, /* a recording whose snapshots are each complete */
	STORE_IDS, /* one with KPROF_CONFIG_IDS */
};

struct store {
	enum store_mode mode;
	struct histogram tables[NR_STORE_TABLES]; /* with no memory until they are used */
	u32 sent[STORE_TOTALS]; /* the mark of each table, up to which earlier drains carried it */
	bool continued; /* as KPROF_RUN_CONTINUED */
	u64 began_ns; /* when the counts begin */
	u32 text_epoch; /* part of each key that holds kernel addresses; see store_text_changed() */

	struct output outbox; /* a recording's finished records */
	size_t outbox_capacity;

	size_t cap;
	size_t room; /* bytes that it may still grow by */
	bool collecting; /* what is being added is no sample */
	bool short_of_memory; /* so do not try again in this flush */
	bool refused; /* something, since the last clear */

	struct recent_site recent[1 << RECENT_BITS];

	/* Too large for the stack. */
	struct function_name function;
	struct kprof_tick ticks[256]; /* they are posted after their keys */
	u64 scratch[WORDS(KSYM_SYMBOL_LEN) + 2 + STACK_WORDS];
};

/* A snapshot is about as large as the store, and readers take none over 256 MiB. */
static inline size_t store_default_cap(unsigned int cpus)
{
	return clamp(cpus, 64U, 240U) * (size_t)SZ_1M;
}

/* The store must be zeroed first. */
void store_init(struct store *store, enum store_mode mode, size_t cap);
void store_deinit(struct store *store);
void store_raise_cap(struct store *store, size_t cap);

/* Forgets the counts. drained: a snapshot has just carried all that the store has. */
void store_clear(struct store *store, bool drained);

/* The bytes of its entries and records. */
size_t store_used(const struct store *store);

static inline void store_begin_flush(struct store *store)
{
	store->short_of_memory = false;
}

/* After a module has come or gone, an address may be other code than it was. */
static inline void store_text_changed(struct store *store)
{
	store->text_epoch++;
	memset(store->recent, 0, sizeof(store->recent));
}

bool store_grow(struct store *store, enum store_table which, size_t value_bytes);
bool store_grow_outbox(struct store *store, size_t bytes);

/* The key's value, all zero if the key is new. NULL if there is no room. Valid until the next call. */
static __always_inline void *store_get(struct store *store, enum store_table which, const void *key,
				       size_t key_bytes, size_t value_bytes)
{
	struct histogram *table = &store->tables[which];
	void *value;

	do
		value = table->words ? histogram_get(table, key, WORDS(key_bytes)) : NULL;
	while (unlikely(!value) && store_grow(store, which, value_bytes));
	return value;
}

/* The key's value, or NULL. */
static __always_inline void *store_find(const struct store *store, enum store_table which,
					const void *key, size_t key_bytes)
{
	const struct histogram *table = &store->tables[which];

	return table->words ? histogram_find(table, key, WORDS(key_bytes)) : NULL;
}

/* Adds the key if it is new. 0 if there is no room. */
u32 store_number(struct store *store, enum store_table which, const void *key, size_t key_bytes);

/* Whether the outbox can take so many more bytes. A full store grows only for the samples. */
static inline bool store_reserve(struct store *store, size_t bytes)
{
	if (unlikely(store->refused) && store->collecting)
		return false;
	return bytes <= store->outbox_capacity - store->outbox.size ||
	       store_grow_outbox(store, bytes);
}

/* Adds a record to the outbox, if there is room. */
bool store_post(struct store *store, enum kprof_record_type type, void *fixed, size_t fixed_size,
		const void *tail, size_t tail_size);

/* Each entry that the next snapshot must carry. */
#define store_for_each(store, which, entry)                                                       \
	histogram_for_each_since(&(store)->tables[which], entry,                                  \
				 (which) < STORE_TOTALS ? (store)->sent[(which) % STORE_TOTALS] : \
							  0)

#endif
