/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps as much of a chain of frame pointers as the unwind tables bear out. */
#ifndef KPROF_UNWIND_CHAIN_H
#define KPROF_UNWIND_CHAIN_H

#include "unwind/walk.h"

/* The addresses are a user stack as the module gives it: at least one, and no ticket. */
void judge_chain(struct user_stack *stack, const uint64_t *addresses, size_t count,
		 struct code_map *map);

#endif
