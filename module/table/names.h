/* SPDX-License-Identifier: GPL-2.0 */
/* The store's images, symbols and locations. An address is tied to the code that holds it now. */
#ifndef KPROF_TABLE_NAMES_H
#define KPROF_TABLE_NAMES_H

#include "symbols/modules.h"
#include "table/store.h"

struct location_key {
	u64 address;
	u64 text_id; /* of a module's text, or 0 */
};

static __always_inline struct location_key location_key(unsigned long address)
{
	const struct module_text *text =
		names_between_anchors(address) ? NULL : modules_find(address);

	return (struct location_key){ address, text ? text->id : 0 };
}

/* Fills in all but the number. False if there is no room for the names. */
bool name_location(struct store *store, struct location *location, unsigned long address);

/* 0 if there is no room for the location or its names. */
static __always_inline u32 location_number(struct store *store, unsigned long address)
{
	const struct location_key key = location_key(address);
	struct location *location =
		store_get(store, STORE_LOCATIONS, &key, sizeof(key), sizeof(*location));

	if (likely(location && location->named))
		return location->number;
	if (!location)
		return 0;
	if (!location->number)
		location->number = store->tables[STORE_LOCATIONS].entries;
	return name_location(store, location, address) ? location->number : 0;
}

#define TEXT_BLOCK 128

/* The kernel's own functions that have been named, by each block of text that they have a part of. */
union function_key {
	struct {
		u32 block; /* the low bits of its number */
		u32 nth; /* of those in the block, in the order that they were found */
	};
	u64 word;
};

struct known_function {
	u64 start;
	u32 size;
	u32 symbol;
};

/* Looks from that key on. If there is none, it gives NULL and leaves the key that is free. */
static __always_inline const struct known_function *
known_function(const struct store *store, union function_key *key, unsigned long address)
{
	const struct known_function *known;

	while ((known = store_find(store, STORE_FUNCTIONS, &key->word, sizeof(*key))) &&
	       address - known->start >= known->size)
		key->nth++;
	return known;
}

/* The slow half of kernel_function_start(). */
unsigned long find_kernel_function(struct store *store, unsigned long address);

/* 0 if the address is in none of the kernel's own functions, or there is no room for its name. */
static __always_inline unsigned long kernel_function_start(struct store *store,
							   unsigned long address)
{
	union function_key key = { .block = address / TEXT_BLOCK };
	const struct known_function *known = known_function(store, &key, address);

	return likely(known) ? known->start : find_kernel_function(store, address);
}

void names_output(struct output *out, const struct store *store);

#endif
