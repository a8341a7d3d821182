/* SPDX-License-Identifier: GPL-2.0 */
/* Large allocations, made only from what the machine can spare. Process context. */
#ifndef KPROF_TABLE_MEMORY_H
#define KPROF_TABLE_MEMORY_H

#include <linux/gfp.h>

/* A failure gives its caller an error, so the kernel need not log it. */
#define GFP_QUIET (GFP_KERNEL | __GFP_NOWARN)

/* The most that kprof may take now: half of the available memory, in bytes. */
u64 memory_allowance(void);

/* NULL if that is more than the allowance. flags adds to GFP_QUIET. Free it with kvfree(). */
void *memory_alloc(size_t bytes, gfp_t flags, int node);

#endif
