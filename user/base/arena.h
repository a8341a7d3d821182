/* SPDX-License-Identifier: GPL-2.0 */
/* Many small allocations that never move and are freed together. A zeroed arena is empty. */
#ifndef KPROF_BASE_ARENA_H
#define KPROF_BASE_ARENA_H

#include <stddef.h>

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
	size_t block_size;
};

/* What an allocation of that size takes of an arena. */
static inline size_t arena_size(size_t size)
{
	return size ? (size + 7) & ~(size_t)7 : 8;
}

/* Uninitialised memory, aligned to 8 bytes, that the arena owns. */
void *arena_alloc(struct arena *arena, size_t size);
void arena_free(struct arena *arena);

#endif
