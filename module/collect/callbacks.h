/* SPDX-License-Identifier: GPL-2.0 */
/* The probes of tasklets, timers, hrtimers and NAPI polls. Process context. */
#ifndef KPROF_COLLECT_CALLBACKS_H
#define KPROF_COLLECT_CALLBACKS_H

#include <linux/types.h>

/* Adds to the flags what this kernel does not tell. Stop it after a failure too. */
int callbacks_start(u32 *run_flags);
void callbacks_stop(void);

#endif
