/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The waits for sleeping locks that are under way, found by task. Unless noted, the functions are for
 * any context with interrupts off.
 */
#ifndef KPROF_COLLECT_SLEEPERS_H
#define KPROF_COLLECT_SLEEPERS_H

#include "collect/contention.h"

/* Process context. */
size_t sleepers_bytes(const struct collect_setup *setup);
int sleepers_start(const struct collect_setup *setup);
void sleepers_stop(void);
void sleepers_catch_up(struct store *store, struct tally *tally);

/* For the current task. One that begins inside another is part of that, and gives false. */
bool sleeper_begins(const struct lock_request *request);
void sleeper_ends(const void *lock, enum kprof_lock type); /* the type may be none */

#ifdef CONFIG_TRACEPOINTS
/* The current task's, or NULL. It may be asked whether the collector is on or not. */
const struct lock_wait *sleeper_wait(void);
#else
#define sleeper_wait() ((const struct lock_wait *)NULL)
#endif

/* Whether the current task holds a lock that another is waiting for. The link gets no role. */
bool sleepers_wait_for_current(struct link *link);

#endif
