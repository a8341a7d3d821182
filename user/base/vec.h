/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Growable arrays. A zeroed one is empty. Growing may move the items, so keep
 * indices, not pointers. The macros evaluate their vec argument more than once.
 */
#ifndef KPROF_BASE_VEC_H
#define KPROF_BASE_VEC_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define VEC(type)                \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

/* The fewest items that an array has room for, once it has any. */
#define VEC_FIRST_CAPACITY 8

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

static inline void *vec_room(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	return needed > *capacity ? vec_grow(items, capacity, needed, item_size) : items;
}

#define vec_reserve(vec, needed) \
	((vec)->items = vec_room((vec)->items, &(vec)->capacity, (needed), sizeof(*(vec)->items)))

#define vec_bytes(vec) ((vec)->count * sizeof(*(vec)->items))

/* Appends an item, which may be a compound literal, and gives its index. */
#define vec_push(vec, ...)                                         \
	({                                                         \
		__typeof__(*(vec)->items) pushed_ = (__VA_ARGS__); \
		vec_reserve(vec, (vec)->count + 1);                \
		(vec)->items[(vec)->count] = pushed_;              \
		(vec)->count++;                                    \
	})

#define vec_append(vec, from, more)                                                        \
	do {                                                                               \
		vec_reserve(vec, (vec)->count + (more) + 1);                               \
		memcpy((vec)->items + (vec)->count, from, (more) * sizeof(*(vec)->items)); \
		(vec)->count += (more);                                                    \
	} while (0)

/* Declares item as a pointer to each item in turn. The body must not grow the array. */
#define vec_for_each(item, vec)                              \
	for (__typeof__(*(vec)->items) *item = (vec)->items; \
	     item && item < (vec)->items + (vec)->count; item++)

#define vec_sort(vec, compare)                                                             \
	do {                                                                               \
		if ((vec)->count)                                                          \
			qsort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare); \
	} while (0)

#define vec_free(vec)                               \
	do {                                        \
		free((vec)->items);                 \
		(vec)->items = NULL;                \
		(vec)->count = (vec)->capacity = 0; \
	} while (0)

#endif
