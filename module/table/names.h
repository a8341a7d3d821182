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

void names_output(struct output *out, const struct store *store);

#endif
