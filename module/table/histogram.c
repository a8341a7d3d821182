// SPDX-License-Identifier: GPL-2.0
/*
 * The hash table. Entries are chained, so a lookup in a nearly full table costs
 * what it does in an empty one, and packed, so a walk touches only what is used.
 */
#include "table/histogram.h"

/* The buckets take at most an eighth of the block: about one for each small entry. */
#define BYTES_PER_BUCKET 32

void histogram_init(struct histogram *h, void *memory, size_t bytes, u32 value_words)
{
	u32 bits = 1;

	while ((size_t)BYTES_PER_BUCKET << (bits + 1) <= bytes)
		bits++;
	h->words = memory;
	h->shift = 64 - bits;
	h->first = WORDS(sizeof(u32) << bits);
	h->capacity = bytes / sizeof(u64);
	h->value_words = value_words;
	histogram_clear(h);
}

void histogram_clear(struct histogram *h)
{
	memset(h->words, 0, h->first * sizeof(u64));
	h->used = h->first;
	h->entries = 0;
}

void *histogram_add(struct histogram *h, u32 *bucket, const u64 *key, u32 key_words)
{
	struct histogram_entry *entry = histogram_at(h, h->used);
	u32 words = histogram_entry_words(h, key_words);
	u32 i;

	if (words > h->capacity - h->used)
		return NULL;
	entry->next = *bucket;
	entry->key_words = key_words;
	UNROLLED
	for (i = 0; i < key_words; i++)
		entry->key[i] = key[i];
	for (; i < key_words + h->value_words; i++)
		entry->key[i] = 0;
	*bucket = h->used;
	h->used += words;
	h->entries++;
	return histogram_value(entry);
}

void histogram_move(struct histogram *h, void *memory, size_t bytes)
{
	const struct histogram old = *h;
	struct histogram_entry *entry;

	histogram_init(h, memory, bytes, old.value_words);

	/* Twice the buckets in barely more memory could leave less room than before. */
	while (h->capacity - h->first < old.capacity - old.first) {
		h->shift++;
		h->first /= 2;
	}
	histogram_clear(h);

	histogram_for_each(&old, entry) {
		u32 *bucket = histogram_bucket(h, entry->key, entry->key_words);

		memcpy(histogram_add(h, bucket, entry->key, entry->key_words),
		       histogram_value(entry), h->value_words * sizeof(u64));
	}
}
