// SPDX-License-Identifier: GPL-2.0
/* The check comes first, since vmalloc may call the OOM killer whatever its flags are. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "table/memory.h"

u64 memory_allowance(void)
{
	return (u64)si_mem_available() * PAGE_SIZE / 2;
}

void *memory_alloc(size_t bytes, gfp_t flags, int node)
{
	might_sleep();
	if (bytes > memory_allowance())
		return NULL;
	return kvmalloc_node(bytes, GFP_QUIET | __GFP_NORETRY | flags, node);
}
