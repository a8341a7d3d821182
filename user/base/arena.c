// SPDX-License-Identifier: GPL-2.0
/* A bump allocator over a list of blocks. */
#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/alloc.h"

/* A profile of a fleet has an arena for each of thousands of images, so they start small. */
#define FIRST_BLOCK 1024
#define LARGEST_BLOCK (64 * 1024)
/* A larger allocation has a block of its own, so that little of any block goes unused. */
#define LARGEST_SHARED (LARGEST_BLOCK / 16)

struct arena_block {
	struct arena_block *older;
	_Alignas(8) char data[];
};

static char *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = xmalloc(sizeof(*block) + size);

	block->older = arena->blocks;
	arena->blocks = block;
	return block->data;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	void *memory;

	if (size > SIZE_MAX / 2)
		out_of_memory();
	size = arena_size(size);
	if (size > arena->left) {
		if (size > LARGEST_SHARED)
			return add_block(arena, size);
		arena->block_size = MIN(MAX(4 * arena->block_size, FIRST_BLOCK), LARGEST_BLOCK);
		arena->left = MAX(size, arena->block_size);
		arena->next = add_block(arena, arena->left);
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
