/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel and user stacks. For any context with interrupts off, NMIs too. */
#ifndef KPROF_STACKS_H
#define KPROF_STACKS_H

#include "sample.h"

/* Fills in the key's frames and depths from the interrupted registers of the current task. */
void stack_walk(struct recorded_key *key, struct pt_regs *regs, struct orc_cache *cache);

/* Appends the user frames of the current task, at most so many. Returns whether that was all. */
bool stack_walk_user(struct recorded_key *key, struct pt_regs *regs, unsigned int most);

#endif
