// SPDX-License-Identifier: GPL-2.0
/* A bump allocator over a list of blocks. */
#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/alloc.h"

#define BLOCK_SIZE (64 * 1024)

struct arena_block {
	struct arena_block *older;
	_Alignas(8) char data[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	void *memory;

	if (size > SIZE_MAX / 2)
		out_of_memory();
	size = (MAX(size, 1) + 7) & ~(size_t)7;
	if (size > arena->left) {
		size_t room = MAX(size, BLOCK_SIZE);
		struct arena_block *block = xmalloc(sizeof(*block) + room);

		block->older = arena->blocks;
		*arena = (struct arena){ .blocks = block, .next = block->data, .left = room };
	}
	memory = arena->next;
	arena->next += size;
	arena->left -= size;
	return memory;
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->older;
		free(block);
	}
	*arena = (struct arena){};
}
