/* SPDX-License-Identifier: GPL-2.0 */
/* Deferred work that runs in a thread: work items, and threaded NAPI polls. */
#ifndef KPROF_COLLECT_WORKERS_H
#define KPROF_COLLECT_WORKERS_H

#include "collect/serving.h"

/* Process context. Stop it after a failure too. */
size_t workers_bytes(void);
int workers_start(void);
void workers_stop(void);

/* These two are for interrupts off. */
void workers_before_swap(void);

/* For a NAPI thread's own poll. False if its start was not seen. */
bool workers_end_poll(struct serving *state, struct bank *bank, unsigned long function,
		      const char *device);

#endif
