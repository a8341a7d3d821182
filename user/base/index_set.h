/* SPDX-License-Identifier: GPL-2.0 */
/* A hash set of indices into an array of the caller's, which keeps the keys. A zeroed one is empty. */
#ifndef KPROF_BASE_INDEX_SET_H
#define KPROF_BASE_INDEX_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* With the hash in the slot, neither a collision nor a resize reads a key. */
struct index_slot {
	uint32_t hash;
	uint32_t number; /* the index plus one; 0 in a free slot */
};

struct index_set {
	struct index_slot *slots;
	size_t nr_slots, count;
};

void index_set_grow(struct index_set *set);
void index_set_free(struct index_set *set);

/* Whether the key at that index is the one that is wanted. */
typedef bool index_matches(const void *wanted, uint32_t index);

/* The key's slot, or the free one that it would take. The set must have slots. */
static inline struct index_slot *index_set_probe(const struct index_set *set, uint32_t hash,
						 index_matches *matches, const void *wanted)
{
	size_t at, mask = set->nr_slots - 1;

	for (at = hash & mask; set->slots[at].number; at = (at + 1) & mask)
		if (set->slots[at].hash == hash && matches(wanted, set->slots[at].number - 1))
			break;
	return &set->slots[at];
}

/* The key's index. If it has none, it gets next, and the caller must put it there. */
static inline uint32_t index_set_get(struct index_set *set, uint32_t hash, index_matches *matches,
				     const void *wanted, uint32_t next)
{
	struct index_slot *slot;

	if (set->count >= set->nr_slots / 2)
		index_set_grow(set);
	slot = index_set_probe(set, hash, matches, wanted);
	if (!slot->number) {
		*slot = (struct index_slot){ hash, next + 1 };
		set->count++;
	}
	return slot->number - 1;
}

static inline uint64_t hash_mix(uint64_t value)
{
	value *= 0x9e3779b97f4a7c15ULL;
	return value ^ value >> 32;
}

static inline uint64_t hash_word(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* The last word overlaps the one before it, since a copy of a varying size is a call. */
static inline uint32_t hash_bytes(const void *key, size_t size)
{
	const char *bytes = key;
	uint64_t hash = size;

	if (size < sizeof(hash)) {
		for (size_t i = 0; i < size; i++)
			hash = hash << 8 | (uint8_t)bytes[i];
		return hash_mix(hash_mix(hash));
	}
	for (const char *last = bytes + size - sizeof(hash);; bytes += sizeof(hash)) {
		if (bytes >= last)
			return hash_mix(hash_mix(hash ^ hash_word(last)));
		hash = hash_mix(hash ^ hash_word(bytes));
	}
}

/* For a cache with one place for each key. */
static inline size_t hash_to_bits(uint64_t key, unsigned int bits)
{
	return key * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

#endif
