/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a copy of a stack into the addresses of its callers. It gives only frames that it can prove. */
#ifndef KPROF_UNWIND_WALK_H
#define KPROF_UNWIND_WALK_H

#include <linux/kprof.h>

#include "profile/cuts.h"
#include "unwind/code_map.h"

struct user_stack {
	uint64_t frames[KPROF_MAX_DEPTH]; /* innermost first */
	uint32_t depth;
	enum cut cut;
};

/* The copy must have as many bytes as its size says, and at least its struct. Nothing else is trusted. */
void walk_stack(struct user_stack *stack, const struct kprof_copy *copy, struct code_map *map);

#endif
