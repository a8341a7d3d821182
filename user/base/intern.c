// SPDX-License-Identifier: GPL-2.0
/* A hash set of byte strings. */
#include "base/intern.h"

struct wanted {
	const struct intern *set;
	struct intern_key key;
};

static inline bool is_key(const void *context, uint32_t index)
{
	const struct wanted *wanted = context;
	const struct intern_key *key = &wanted->set->keys.items[index];

	return key->size == wanted->key.size && !memcmp(key->bytes, wanted->key.bytes, key->size);
}

uint32_t intern_find(const struct intern *set, const void *bytes, size_t size)
{
	const struct wanted wanted = { set, { bytes, size } };

	if (!set->index.nr_slots)
		return UINT32_MAX;
	return index_set_probe(&set->index, hash_bytes(bytes, size), is_key, &wanted)->number - 1;
}

uint32_t intern_bytes(struct intern *set, const void *bytes, size_t size)
{
	const struct wanted wanted = { set, { bytes, size } };
	uint32_t index = index_set_get(&set->index, hash_bytes(bytes, size), is_key, &wanted,
				       set->keys.count);
	char *copy;

	if (index < set->keys.count)
		return index;
	copy = memcpy(arena_alloc(&set->arena, size + 1), bytes, size);
	copy[size] = '\0';
	return vec_push(&set->keys, (struct intern_key){ copy, size });
}

const char *intern_string(struct intern *set, const char *string)
{
	uint32_t index = intern_bytes(set, string, strlen(string));

	return set->keys.items[index].bytes;
}

void intern_free(struct intern *set)
{
	vec_free(&set->keys);
	index_set_free(&set->index);
	arena_free(&set->arena);
	*set = (struct intern){};
}
