// SPDX-License-Identifier: GPL-2.0
/* An open-addressed hash set of byte strings. */
#include "base/intern.h"

#include <string.h>

#include "base/alloc.h"

/* With the hash in the slot, neither a collision nor a resize reads a key. */
struct intern_slot {
	uint32_t hash;
	uint32_t number; /* the index plus one; 0 in a free slot */
};

static uint64_t mix(uint64_t value)
{
	value *= 0x9e3779b97f4a7c15ULL;
	return value ^ value >> 32;
}

static uint64_t word_at(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* The last word overlaps the one before it, since a copy of a varying size is a call. */
static uint32_t hash_bytes(const char *bytes, size_t size)
{
	uint64_t hash = size;

	if (size < sizeof(hash)) {
		for (size_t i = 0; i < size; i++)
			hash = hash << 8 | (uint8_t)bytes[i];
		return mix(mix(hash));
	}
	for (const char *last = bytes + size - sizeof(hash);; bytes += sizeof(hash)) {
		if (bytes >= last)
			return mix(mix(hash ^ word_at(last)));
		hash = mix(hash ^ word_at(bytes));
	}
}

static void grow(struct intern *set)
{
	size_t nr_slots = MAX(2 * set->nr_slots, 64);
	struct intern_slot *slots = xcalloc(nr_slots, sizeof(*slots));

	for (size_t i = 0; i < set->nr_slots; i++) {
		size_t at = set->slots[i].hash & (nr_slots - 1);

		if (!set->slots[i].number)
			continue;
		while (slots[at].number)
			at = (at + 1) & (nr_slots - 1);
		slots[at] = set->slots[i];
	}
	free(set->slots);
	set->slots = slots;
	set->nr_slots = nr_slots;
}

/* The key's slot, or the free one that it would take. */
static inline struct intern_slot *find_slot(const struct intern *set, uint32_t hash,
					    const void *bytes, size_t size)
{
	size_t at, mask = set->nr_slots - 1;

	for (at = hash & mask; set->slots[at].number; at = (at + 1) & mask) {
		const struct intern_key *key = &set->keys.items[set->slots[at].number - 1];

		if (set->slots[at].hash == hash && key->size == size &&
		    !memcmp(key->bytes, bytes, size))
			break;
	}
	return &set->slots[at];
}

uint32_t intern_find(const struct intern *set, const void *bytes, size_t size)
{
	return set->nr_slots ? find_slot(set, hash_bytes(bytes, size), bytes, size)->number - 1 :
			       UINT32_MAX;
}

uint32_t intern_bytes(struct intern *set, const void *bytes, size_t size)
{
	uint32_t hash = hash_bytes(bytes, size), index;
	struct intern_slot *slot;
	char *copy;

	if (set->keys.count >= set->nr_slots / 2)
		grow(set);
	slot = find_slot(set, hash, bytes, size);
	if (slot->number)
		return slot->number - 1;

	copy = memcpy(arena_alloc(&set->arena, size + 1), bytes, size);
	copy[size] = '\0';
	index = vec_push(&set->keys, (struct intern_key){ copy, size });
	*slot = (struct intern_slot){ hash, index + 1 };
	return index;
}

const char *intern_string(struct intern *set, const char *string)
{
	uint32_t index = intern_bytes(set, string, strlen(string));

	return set->keys.items[index].bytes;
}

void intern_free(struct intern *set)
{
	vec_free(&set->keys);
	free(set->slots);
	arena_free(&set->arena);
	*set = (struct intern){};
}
