// SPDX-License-Identifier: GPL-2.0
/* The growth policy of VEC arrays. */
#include "base/vec.h"

#include "base/alloc.h"

/* libc remaps a large array and copies nothing, so larger steps would only waste address space. */
#define LARGEST_STEP (16 << 20)

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	size_t step = MIN(*capacity / 2, LARGEST_STEP / item_size) + VEC_FIRST_CAPACITY;

	*capacity = MAX(needed, *capacity + step);
	return xreallocarray(items, *capacity, item_size);
}
