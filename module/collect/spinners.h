/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The spinlocks and rwlocks that each CPU is waiting for, and what that tells of who holds them.
 * Unless noted, the functions are for any context with interrupts off.
 */
#ifndef KPROF_COLLECT_SPINNERS_H
#define KPROF_COLLECT_SPINNERS_H

#include "collect/contention.h"

/* Process context. */
size_t spinners_bytes(void);
int spinners_start(void);
void spinners_stop(void);

/* One that begins inside another in the same context is part of that, and gives false. */
bool spinner_begins(const struct lock_request *request);

/* Returns whether this CPU was spinning for it. */
bool spinner_ends(const void *lock);

/* The lock that code in that context is spinning for, or NULL. */
const struct link *spinner_lock(enum kprof_context context);

/* As a lock_hook: whether the site held a lock that another CPU waited for. The link gets no role. */
bool spinners_wait_for(const struct site *site, struct pt_regs *regs, u64 due_ns,
		       struct link *link);

#endif
