/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel shows that a wait for a lock begins and ends. Process context. */
#ifndef KPROF_COLLECT_LOCK_PROBES_H
#define KPROF_COLLECT_LOCK_PROBES_H

#include "collect/collector.h"

/* Fills in which types of lock it cannot see. */
int lock_probes_start(struct collect_setup *setup);
void lock_probes_stop(void);

/* How many waits the kernel could not probe, since the last call. */
u64 lock_probes_missed(void);

#endif
