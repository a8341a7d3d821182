/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel and user stacks. For any context with interrupts off, NMIs too. */
#ifndef KPROF_STACKS_H
#define KPROF_STACKS_H

#include "sample.h"

/* Fills in the key's frames and depths from the interrupted registers of the current task. */
void stack_walk(struct recorded_key *key, struct pt_regs *regs);

#endif
