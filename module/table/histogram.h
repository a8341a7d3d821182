/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table from keys of any number of words to values of a fixed number,
 * in memory that the caller provides. It neither locks nor allocates, so it
 * serves any context, NMIs too, as long as it has one user at a time.
 * It also builds in user space, for the unit tests.
 */
#ifndef KPROF_TABLE_HISTOGRAM_H
#define KPROF_TABLE_HISTOGRAM_H

#include <linux/string.h>
#include <linux/types.h>

#define HISTOGRAM_MIN_BYTES 256
#define WORDS(bytes) (((bytes) + sizeof(u64) - 1) / sizeof(u64))

/* For a key of constant length, a loop's own steps would be half the work. */
#if __GNUC__ >= 8 && !defined(__CHECKER__)
#define UNROLLED _Pragma("GCC unroll 12")
#else
#define UNROLLED
#endif

/* The value follows the key. */
struct histogram_entry {
	u32 next; /* in this bucket, as an offset into words[]; 0 ends the chain */
	u32 key_words;
	u64 key[];
};

struct histogram {
	u64 *words; /* the buckets, then the entries in the order they were added */
	u32 shift; /* from a hash to a bucket */
	u32 first, used, capacity; /* in words */
	u32 value_words;
	u32 entries;
};

void histogram_init(struct histogram *h, void *memory, size_t bytes, u32 value_words);
void histogram_clear(struct histogram *h);

/* Moves the entries to a block no smaller than the present one, which the caller then frees. */
void histogram_move(struct histogram *h, void *memory, size_t bytes);

/* The slow half of histogram_get(). */
void *histogram_add(struct histogram *h, u32 *bucket, const u64 *key, u32 key_words);

static inline struct histogram_entry *histogram_at(const struct histogram *h, u32 offset)
{
	return (struct histogram_entry *)(h->words + offset);
}

static inline void *histogram_value(struct histogram_entry *entry)
{
	return entry->key + entry->key_words;
}

static inline u32 histogram_entry_words(const struct histogram *h, u32 key_words)
{
	return WORDS(sizeof(struct histogram_entry)) + key_words + h->value_words;
}

/* How far the table has been filled. It stays valid when the table is moved. */
static inline u32 histogram_mark(const struct histogram *h)
{
	return h->used - h->first;
}

/* In the order of addition, from that mark on. */
#define histogram_for_each_since(h, entry, mark)             \
	for ((entry) = histogram_at(h, (h)->first + (mark)); \
	     (entry) != histogram_at(h, (h)->used);          \
	     (entry) = (void *)((u64 *)histogram_value(entry) + (h)->value_words))

#define histogram_for_each(h, entry) histogram_for_each_since(h, entry, 0)

static inline bool histogram_half_full(const struct histogram *h)
{
	return h->used - h->first > h->capacity - h->used;
}

static __always_inline u32 *histogram_bucket(const struct histogram *h, const u64 *key,
					     u32 key_words)
{
	u64 hash = 0;
	u32 i;

	UNROLLED
	for (i = 0; i < key_words; i++)
		hash = ((hash << 26 | hash >> 38) ^ key[i]) * 0x9e3779b97f4a7c15ULL;
	return (u32 *)h->words + (hash >> h->shift);
}

static __always_inline bool histogram_same(const u64 *a, const u64 *b, u32 words)
{
	u32 i;

	UNROLLED
	for (i = 0; i < words; i++)
		if (a[i] != b[i])
			return false;
	return true;
}

static __always_inline void *histogram_search(const struct histogram *h, const u32 *bucket,
					      const u64 *key, u32 key_words)
{
	struct histogram_entry *entry;
	u32 offset;

	for (offset = *bucket; offset; offset = entry->next) {
		entry = histogram_at(h, offset);
		if (entry->key_words == key_words && histogram_same(entry->key, key, key_words))
			return entry->key + key_words;
	}
	return NULL;
}

/* The key's value, or NULL. */
static inline void *histogram_find(const struct histogram *h, const u64 *key, u32 key_words)
{
	return histogram_search(h, histogram_bucket(h, key, key_words), key, key_words);
}

/* The key's value, all zero if the key is new; NULL if it is new and there is no room. */
static __always_inline void *histogram_get(struct histogram *h, const u64 *key, u32 key_words)
{
	u32 *bucket = histogram_bucket(h, key, key_words);

	return histogram_search(h, bucket, key, key_words) ?:
							     histogram_add(h, bucket, key, key_words);
}

#endif
