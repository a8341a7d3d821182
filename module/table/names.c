// SPDX-License-Identifier: GPL-2.0
/* Names each address the first time that it is seen. */
#include "table/names.h"

/* Names are filled up with NULs. */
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

static u32 image_number(struct store *store, const struct module_text *text)
{
	struct image_key key = {
		.text_id = text->id,
		.start = text->start,
		.size = text->size,
		.flags = text->init ? KPROF_IMAGE_INIT : 0,
	};

	strscpy_pad(key.name, text->mod->name, sizeof(key.name));
	return store_number(store, STORE_IMAGES, &key, sizeof(key));
}

static u32 symbol_number(struct store *store, u32 image, const struct function_name *function)
{
	struct symbol_key *key = (struct symbol_key *)store->scratch;
	size_t name_bytes = round_up(strlen(function->name) + 1, sizeof(u64));

	key->start = function->start;
	key->size = function->size;
	key->image = image;
	strscpy_pad(key->name, function->name, name_bytes);
	return store_number(store, STORE_SYMBOLS, key, sizeof(*key) + name_bytes);
}

/* It remembers the block that holds the address, and those within this many bytes of it. */
#define NEARBY_BYTES 512

static void remember(struct store *store, const struct known_function *function,
		     unsigned long address)
{
	unsigned long at = address - min_t(u64, address - function->start, NEARBY_BYTES);
	unsigned long end = min_t(u64, function->start + function->size, address + NEARBY_BYTES);

	for (; at < end; at = round_down(at, TEXT_BLOCK) + TEXT_BLOCK) {
		union function_key key = { .block = at / TEXT_BLOCK };
		struct known_function *known;

		if (known_function(store, &key, at))
			continue;
		known = store_get(store, STORE_FUNCTIONS, &key.word, sizeof(key), sizeof(*known));
		if (known)
			*known = *function;
	}
}

/* The kernel takes thousands of instructions to name an address, so ask it once for a function. */
static bool name_kernel_location(struct store *store, struct location *location,
				 unsigned long address)
{
	union function_key key = { .block = address / TEXT_BLOCK };
	const struct known_function *known = known_function(store, &key, address);
	struct function_name *function = &store->function;
	struct known_function found;

	if (!known) {
		if (!names_find(address, function))
			return true;
		found = (struct known_function){ function->start, function->size,
						 symbol_number(store, 0, function) };
		if (!found.symbol)
			return false;
		remember(store, &found, address);
		known = &found;
	}
	location->symbol = known->symbol;
	location->offset = address - known->start;
	return true;
}

unsigned long find_kernel_function(struct store *store, unsigned long address)
{
	const struct location_key key = location_key(address);
	const struct location *seen;
	struct location location = {};

	if (key.text_id)
		return 0;
	seen = store_find(store, STORE_LOCATIONS, &key, sizeof(key));
	if (seen && seen->named)
		location = *seen;
	else
		name_kernel_location(store, &location, address);
	return location.symbol ? address - location.offset : 0;
}

static bool name_module_location(struct store *store, struct location *location,
				 const struct module_text *text, unsigned long address)
{
	location->image = image_number(store, text);
	if (!location->image)
		return false;
	if (!modules_find_function(text, address, &store->function))
		return true;
	location->offset = address - store->function.start;
	location->symbol = symbol_number(store, location->image, &store->function);
	return location->symbol;
}

bool name_location(struct store *store, struct location *location, unsigned long address)
{
	const struct module_text *text =
		names_between_anchors(address) ? NULL : modules_find(address);

	location->named = text ? name_module_location(store, location, text, address) :
				 name_kernel_location(store, location, address);
	return location->named;
}

static void put_image(struct output *out, struct histogram_entry *entry)
{
	const struct image_key *key = (void *)entry->key;
	struct kprof_image_record record = {
		.start = key->start,
		.size = key->size,
		.load = key->text_id,
		.flags = key->flags | (modules_is_loaded(key->text_id) ? KPROF_IMAGE_LOADED : 0),
	};

	output_named(out, KPROF_RECORD_IMAGE, &record, sizeof(record), key->name);
}

static void put_symbol(struct output *out, struct histogram_entry *entry)
{
	const struct symbol_key *key = (void *)entry->key;
	struct kprof_symbol_record record = {
		.start = key->start,
		.size = key->size,
		.image = key->image,
	};

	output_named(out, KPROF_RECORD_SYMBOL, &record, sizeof(record), key->name);
}

static void put_location(struct output *out, struct histogram_entry *entry)
{
	const struct location_key *key = (void *)entry->key;
	const struct location *value = histogram_value(entry);
	struct kprof_location_record record = {
		.address = key->address,
		.image = value->image,
		.symbol = value->symbol,
	};

	output_record(out, KPROF_RECORD_LOCATION, &record, sizeof(record), NULL, 0);
}

void names_output(struct output *out, const struct store *store)
{
	struct histogram_entry *entry;

	store_for_each(store, STORE_IMAGES, entry)
		put_image(out, entry);
	store_for_each(store, STORE_SYMBOLS, entry)
		put_symbol(out, entry);
	store_for_each(store, STORE_LOCATIONS, entry)
		put_location(out, entry);
}
