/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a run's banks are folded to: tables that grow up to a cap. An address is
 * tied here to the code that holds it at the time of the fold. Process context,
 * under the control lock.
 */
#ifndef KPROF_STORE_H
#define KPROF_STORE_H

#include "histogram.h"
#include "irqs.h"
#include "names.h"
#include "sample.h"
#include "waits.h"

/* Keys are compared whole, so none has padding, and names are filled up with NULs. */
struct image_key {
	u64 text_id;
	u64 start;
	u64 size;
	u64 flags;
	char name[64];
};

struct symbol_key {
	u64 start;
	u32 size;
	u32 image;
	char name[];
};

struct location_key {
	u64 address;
	u64 text_id;
};

/* Images, symbols, locations and tasks are numbered from 1, in the order of their tables. */
struct numbered_value {
	u32 number;
	u32 image; /* the rest is for locations alone */
	u32 symbol;
	u32 offset : 31; /* in that symbol */
	u32 named : 1; /* the other fields are final */
};

/* Its value is a struct sample_value, or a struct wait_value. */
struct stored_sample_key {
	u32 cpu;
	u32 task;
	union sample_head head;
	struct task_activity activity;
	u64 frames[2 * KPROF_MAX_DEPTH]; /* the kernel's as location numbers */
};

/* Its value is a u64 for each context. */
struct moment_key {
	u32 cpu;
	u32 moment;
};

struct stored_irq_key {
	u32 cpu;
	u32 irq;
	u32 type;
	u32 handler; /* a location number, or 0 */
	char name[IRQ_NAME_SIZE];
};

struct stored_irq_value {
	struct irq_totals totals;
	u64 buckets[KPROF_IRQ_BUCKETS];
};

enum store_table {
	STORE_IMAGES,
	STORE_SYMBOLS,
	STORE_LOCATIONS,
	STORE_TASKS, /* the first of those that hold counts, not names */
	STORE_SAMPLES,
	STORE_WAITS,
	STORE_IRQS,
	STORE_MOMENTS,
	NR_STORE_TABLES
};

/* A function of the kernel's own that has been named. */
struct known_function {
	unsigned long start;
	u32 size;
	u32 symbol;
};

#define KNOWN_FUNCTIONS 2048

struct store {
	struct histogram tables[NR_STORE_TABLES];
	size_t cap;
	size_t room; /* bytes that the tables may still grow by */
	bool short_of_memory; /* so do not try again in this fold */

	/* These spare look-ups, and are forgotten with the tables whose numbers they hold. */
	struct known_function known[KNOWN_FUNCTIONS]; /* by each block of its text */
	struct task_identity last_task;
	u32 last_task_number; /* or 0 */

	/* Too large for the stack. */
	struct function_name function;
	u64 symbol_key[WORDS(sizeof(struct symbol_key) + KSYM_SYMBOL_LEN)];
	struct stored_sample_key sample_key;
};

/* A snapshot is about as large as the store, and readers take none over 256 MiB. */
static inline size_t store_default_cap(unsigned int cpus)
{
	return clamp(cpus, 64U, 240U) * (size_t)SZ_1M;
}

/* The store must be zeroed first, and needs store_deinit() even after a failure. */
int store_init(struct store *store, size_t cap);
void store_deinit(struct store *store);
void store_raise_cap(struct store *store, size_t cap);

/* Naming an address is slow, so a recording keeps its names while there is room for them. */
void store_clear(struct store *store, bool keep_names);

static inline void store_begin_fold(struct store *store)
{
	store->short_of_memory = false;
}

/* These add one entry of a bank's table. False if there is no room for it. */
bool store_add_sample(struct store *store, unsigned int cpu, struct histogram_entry *entry,
		      bool recorded);
bool store_add_wait(struct store *store, const struct recorded_key *key,
		    const struct wait_value *value);
bool store_add_irq(struct store *store, unsigned int cpu, struct histogram_entry *entry);

/* With no room the timeline has a gap. The samples themselves are counted apart from it. */
void store_add_moment(struct store *store, unsigned int cpu, const struct moment *moment);

#endif
