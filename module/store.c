// SPDX-License-Identifier: GPL-2.0
/* Folds samples into the store, naming each address the first time that it is seen. */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "modules.h"
#include "store.h"

#define FIRST_TABLE_BYTES SZ_16K

#define TEXT_BLOCK 128

static const u32 value_words[NR_STORE_TABLES] = {
	[STORE_IMAGES] = WORDS(sizeof(struct numbered_value)),
	[STORE_SYMBOLS] = WORDS(sizeof(struct numbered_value)),
	[STORE_LOCATIONS] = WORDS(sizeof(struct numbered_value)),
	[STORE_TASKS] = WORDS(sizeof(struct numbered_value)),
	[STORE_SAMPLES] = WORDS(sizeof(struct sample_value)),
	[STORE_WAITS] = WORDS(sizeof(struct wait_value)),
	[STORE_MOMENTS] = KPROF_NR_CONTEXTS,
	[STORE_IRQS] = WORDS(sizeof(struct stored_irq_value)),
};

int store_init(struct store *store, size_t cap)
{
	int i;

	for (i = 0; i < NR_STORE_TABLES; i++) {
		void *memory = memory_alloc(FIRST_TABLE_BYTES, 0, NUMA_NO_NODE);

		if (!memory)
			return -ENOMEM;
		histogram_init(&store->tables[i], memory, FIRST_TABLE_BYTES, value_words[i]);
	}
	store->cap = cap;
	store->room = cap - NR_STORE_TABLES * FIRST_TABLE_BYTES;
	return 0;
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
}

/* Gives the table's room back, since the next load may fill a different one. */
static void shrink(struct store *store, struct histogram *table)
{
	size_t surplus = (size_t)table->capacity * sizeof(u64) - FIRST_TABLE_BYTES;
	void *memory = surplus ? memory_alloc(FIRST_TABLE_BYTES, 0, NUMA_NO_NODE) : NULL;

	if (!memory)
		return;
	kvfree(table->words);
	histogram_init(table, memory, FIRST_TABLE_BYTES, table->value_words);
	store->room += surplus;
}

void store_clear(struct store *store, bool keep_names)
{
	bool crowded = store->room < store->cap / 2;
	int i;

	keep_names &= !crowded;
	if (!keep_names)
		memset(store->known, 0, sizeof(store->known));
	store->last_task_number = 0;
	for (i = keep_names ? STORE_TASKS : 0; i < NR_STORE_TABLES; i++) {
		if (crowded)
			shrink(store, &store->tables[i]);
		histogram_clear(&store->tables[i]);
	}
}

/* Near the cap a table takes half of what is left, so that it does not starve the others. */
static noinline bool grow(struct store *store, struct histogram *table)
{
	size_t bytes = (size_t)table->capacity * sizeof(u64);
	size_t more = min(bytes, round_down(store->room / 2, (size_t)FIRST_TABLE_BYTES));
	void *old = table->words, *memory;

	if (!more || store->short_of_memory)
		return false;
	memory = memory_alloc(bytes + more, 0, NUMA_NO_NODE);
	if (!memory) {
		store->short_of_memory = true;
		return false;
	}
	histogram_move(table, memory, bytes + more);
	kvfree(old);
	store->room -= more;
	return true;
}

static __always_inline void *get(struct store *store, enum store_table which, const void *key,
				 size_t bytes)
{
	struct histogram *table = &store->tables[which];
	void *value;

	do
		value = histogram_get(table, key, WORDS(bytes));
	while (!value && grow(store, table));
	return value;
}

/* 0 if there is no room. */
static u32 number_of(struct store *store, enum store_table which, const void *key, size_t bytes)
{
	struct numbered_value *value = get(store, which, key, bytes);

	if (value && !value->number)
		value->number = store->tables[which].entries;
	return value ? value->number : 0;
}

static u32 image_number(struct store *store, const struct module_text *text)
{
	struct image_key key = {
		.text_id = text->id,
		.start = text->start,
		.size = text->size,
		.flags = text->init ? KPROF_IMAGE_INIT : 0,
	};

	strscpy_pad(key.name, text->mod->name, sizeof(key.name));
	return number_of(store, STORE_IMAGES, &key, sizeof(key));
}

static u32 symbol_number(struct store *store, u32 image, const struct function_name *function)
{
	struct symbol_key *key = (struct symbol_key *)store->symbol_key;
	size_t name_bytes = round_up(strlen(function->name) + 1, sizeof(u64));

	key->start = function->start;
	key->size = function->size;
	key->image = image;
	strscpy_pad(key->name, function->name, name_bytes);
	return number_of(store, STORE_SYMBOLS, key, sizeof(*key) + name_bytes);
}

static struct known_function *known_at(struct store *store, unsigned long address)
{
	return &store->known[hash_long(address / TEXT_BLOCK, ilog2(KNOWN_FUNCTIONS))];
}

/* The kernel takes thousands of instructions to name an address, so ask it once for a function. */
static bool name_kernel_location(struct store *store, struct numbered_value *location,
				 unsigned long address)
{
	struct known_function *known = known_at(store, address);
	struct function_name *function = &store->function;
	unsigned long offset;

	if (address - known->start >= known->size) {
		if (!names_find(address, function))
			return true;
		location->symbol = symbol_number(store, 0, function);
		if (!location->symbol)
			return false;
		*known = (struct known_function){ function->start, function->size,
						  location->symbol };
		for (offset = 0; offset < min(function->size, (unsigned long)SZ_4K);
		     offset += TEXT_BLOCK)
			*known_at(store, function->start + offset) = *known;
	}
	location->symbol = known->symbol;
	location->offset = address - known->start;
	return true;
}

/* False if there is no room for the name. */
static noinline bool name_location(struct store *store, struct numbered_value *location,
				   const struct module_text *text, unsigned long address)
{
	if (!text)
		return name_kernel_location(store, location, address);
	location->image = image_number(store, text);
	if (!location->image)
		return false;
	if (!modules_find_function(text, address, &store->function))
		return true;
	location->offset = address - store->function.start;
	location->symbol = symbol_number(store, location->image, &store->function);
	return location->symbol;
}

/* NULL outside the modules. */
static __always_inline const struct module_text *text_at(unsigned long address)
{
	return names_between_anchors(address) ? NULL : modules_find(address);
}

/* 0 if there is no room for the location or its name. */
static __always_inline u32 location_number(struct store *store, unsigned long address)
{
	const struct module_text *text = text_at(address);
	const struct location_key key = { .address = address, .text_id = text ? text->id : 0 };
	struct numbered_value *location = get(store, STORE_LOCATIONS, &key, sizeof(key));

	if (likely(location && location->named))
		return location->number;
	if (!location)
		return 0;
	if (!location->number)
		location->number = store->tables[STORE_LOCATIONS].entries;
	location->named = name_location(store, location, text, address);
	return location->named ? location->number : 0;
}

/* A comm may have the end of an older name after its NUL. */
static u32 task_number(struct store *store, const struct task_identity *task)
{
	struct task_identity key;

	if (store->last_task_number &&
	    histogram_same((const u64 *)task, (const u64 *)&store->last_task, WORDS(sizeof(key))))
		return store->last_task_number;
	store->last_task = key = *task;
	strscpy_pad(key.process, task->process, sizeof(key.process));
	strscpy_pad(key.thread, task->thread, sizeof(key.thread));
	store->last_task_number = number_of(store, STORE_TASKS, &key, sizeof(key));
	return store->last_task_number;
}

static bool convert_key(struct store *store, const u64 *words, bool recorded)
{
	const struct recorded_key *from = (const void *)words;
	const u64 *frames = recorded ? from->frames : words + 1;
	struct stored_sample_key *key = &store->sample_key;
	unsigned int i;

	key->head = from->head;
	if (recorded) {
		key->activity = from->origin.activity;
		key->task = task_number(store, &from->origin.task);
		if (!key->task)
			return false;
	}
	for (i = 0; i < key->head.kernel_depth; i++) {
		key->frames[i] = location_number(store, frames[i]);
		if (!key->frames[i])
			return false;
	}
	memcpy(key->frames + i, frames + i, key->head.user_depth * sizeof(u64));
	return true;
}

static size_t key_bytes(const struct stored_sample_key *key)
{
	return offsetof(struct stored_sample_key, frames) +
	       (key->head.kernel_depth + key->head.user_depth) * sizeof(u64);
}

static bool is_half_full(const struct store *store)
{
	size_t words = 0;
	int i;

	for (i = 0; i < NR_STORE_TABLES; i++)
		words += store->tables[i].used;
	return words * sizeof(u64) >= store->cap / 2;
}

/*
 * The load-time run may go unread for months, and each CPU would then need an entry for every
 * instruction. So once the store is half full, a new one goes to the start of its function.
 */
static void coarsen(struct store *store, unsigned int cpu, union sample_head *head, u64 *address)
{
	const struct module_text *text = text_at(*address);
	const struct location_key where = { *address, text ? text->id : 0 };
	const struct numbered_value *known = histogram_find(&store->tables[STORE_LOCATIONS],
							    &where.address, WORDS(sizeof(where)));
	struct numbered_value location = known ? *known : (struct numbered_value){};
	struct stored_sample_key *key = &store->sample_key;

	key->cpu = cpu;
	key->head = *head;
	key->frames[0] = location.number;
	if (histogram_find(&store->tables[STORE_SAMPLES], (const u64 *)key, WORDS(key_bytes(key))))
		return;
	if ((location.named || name_location(store, &location, text, *address)) &&
	    location.symbol) {
		head->flags |= KPROF_SAMPLE_COARSE;
		*address -= location.offset;
	}
}

/* Returns the value that it added to, or NULL. */
static void *add_counts(struct store *store, enum store_table which, unsigned int cpu,
			const u64 *words, bool recorded, const struct sample_value *from)
{
	struct stored_sample_key *key = &store->sample_key;
	struct sample_value *to;

	key->cpu = cpu;
	if (!convert_key(store, words, recorded))
		return NULL;
	to = get(store, which, key, key_bytes(key));
	if (!to)
		return NULL;
	to->first_ns = min_not_zero(to->first_ns, from->first_ns);
	to->last_ns = max(to->last_ns, from->last_ns);
	to->count += from->count;
	return to;
}

bool store_add_sample(struct store *store, unsigned int cpu, struct histogram_entry *entry,
		      bool recorded)
{
	union sample_head head = { .word = entry->key[0] };
	u64 address;

	if (recorded || !head.kernel_depth || head.kind == KPROF_KIND_CHARGED ||
	    !is_half_full(store))
		return add_counts(store, STORE_SAMPLES, cpu, entry->key, recorded,
				  histogram_value(entry));
	address = entry->key[1];
	coarsen(store, cpu, &head, &address);
	return add_counts(store, STORE_SAMPLES, cpu, (u64[]){ head.word, address }, false,
			  histogram_value(entry));
}

bool store_add_wait(struct store *store, const struct recorded_key *key,
		    const struct wait_value *from)
{
	struct wait_value *to =
		add_counts(store, STORE_WAITS, 0, &key->head.word, true, &from->common);

	if (!to)
		return false;
	to->running_ns += from->running_ns;
	to->stalled_ns += from->stalled_ns;
	to->runnable_ns += from->runnable_ns;
	to->blocked_ns += from->blocked_ns;
	return true;
}

bool store_add_irq(struct store *store, unsigned int cpu, struct histogram_entry *entry)
{
	const struct irq_value *from = histogram_value(entry);
	const struct irq_key *which = (void *)entry->key;
	struct stored_irq_key key = { .cpu = cpu, .irq = which->irq, .type = which->type };
	struct stored_irq_value *to;
	unsigned int i;

	memcpy(key.name, from->name, sizeof(key.name));
	if (which->handler) {
		key.handler = location_number(store, which->handler);
		if (!key.handler)
			return false;
	}
	to = get(store, STORE_IRQS, &key, sizeof(key));
	if (!to)
		return false;
	to->totals.count += from->totals.count;
	to->totals.estimated += from->totals.estimated;
	to->totals.total_ns += from->totals.total_ns;
	to->totals.max_ns = max(to->totals.max_ns, from->totals.max_ns);
	for (i = 0; i < KPROF_IRQ_BUCKETS; i++)
		to->buckets[i] += from->buckets[i];
	return true;
}

void store_add_moment(struct store *store, unsigned int cpu, const struct moment *moment)
{
	const struct moment_key key __aligned(8) = { cpu, moment->number };
	u64 *counts = get(store, STORE_MOMENTS, &key, sizeof(key));
	int i;

	for (i = 0; counts && i < KPROF_NR_CONTEXTS; i++)
		counts[i] += moment->counts[i];
}
