/* SPDX-License-Identifier: GPL-2.0 */
/* The per-CPU timer, for the timer source and the NMI sender. */
#ifndef KPROF_SOURCE_TIMER_H
#define KPROF_SOURCE_TIMER_H

#include <linux/kprof.h>

/* Called from the timer's interrupt with the number of periods that it stands for. */
typedef void timer_relay(enum kprof_kind kind, u64 periods);

/*
 * Process context, under the hotplug lock. The timer samples its CPU if that has a
 * bank, and calls relay if there is one. Stopping a stopped timer does nothing.
 */
void timer_start_on(unsigned int cpu, u32 period_ns, timer_relay *relay);
void timer_stop_on(unsigned int cpu);

#endif
