/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives out tickets for user stacks, and copies those stacks into this CPU's ring. These are for a
 * CPU that has a bank, in any context with interrupts off.
 */
#ifndef KPROF_COLLECT_COPIES_H
#define KPROF_COLLECT_COPIES_H

#include "table/key.h"

/*
 * Fills in the ticket of a wait that took so long and has just ended, if its key has a place for
 * one. The task is the current one, or the scheduler is about to make it so.
 */
void copies_end_wait(struct task_site *key, struct task_struct *task, u64 ns);

#endif
