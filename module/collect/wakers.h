/* SPDX-License-Identifier: GPL-2.0 */
/* On whose behalf a CPU wakes a thread. */
#ifndef KPROF_COLLECT_WAKERS_H
#define KPROF_COLLECT_WAKERS_H

#include "collect/collector.h"

#ifdef CONFIG_TRACEPOINTS
/* Process context. */
int wakers_start(struct pid_namespace *namespace);
void wakers_stop(void);

/* Sets the link's party, and leaves its lock alone. With interrupts off. woken may be NULL. */
void waker_now(struct link *link, const struct task_struct *woken);
#else
#define wakers_start(namespace) 0
#define wakers_stop()
#define waker_now(link, woken) ((void)0)
#endif

#endif
