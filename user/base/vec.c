// SPDX-License-Identifier: GPL-2.0
/* The growth policy of VEC arrays. */
#include "base/vec.h"

#include "base/alloc.h"

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	*capacity = MAX(needed, *capacity + *capacity / 2 + 8);
	return xreallocarray(items, *capacity, item_size);
}
