/* SPDX-License-Identifier: GPL-2.0 */
/* The per-CPU timer, for the timer source, the NMI sender and the handler probes. */
#ifndef KPROF_TIMER_H
#define KPROF_TIMER_H

#include <linux/hrtimer.h>
#include <linux/kprof.h>
#include <linux/percpu.h>
#include <linux/ptrace.h>

#include "source/pace.h"

/* A longer wait is far more often a paused guest than code, so it counts as a stall. */
#define LONGEST_HOLD_OFF_NS (100 * NSEC_PER_MSEC)

/* Called from the timer's interrupt with the number of periods that it stands for. */
typedef void timer_relay(enum kprof_kind kind, u64 periods);

struct ticker {
	struct pace pace;
	bool active;
	u64 overdue, overdue_ns; /* fell due before a handler began; and when the first did */
	u64 unsent; /* periods since the last tick that were charged, or spent resting */
	u32 usual_delay_ns;
	u32 crowding; /* how many more of the recent ticks were crowded than were not */
	u64 last_ns; /* in the last tick */
	u64 rested; /* periods of the present rest, to be counted when it ends */
	u64 crowded_ns; /* when that left 0 */
	timer_relay *relay;
	struct hrtimer timer;
	struct pt_regs regs; /* for unmasked_at() */
};

DECLARE_PER_CPU(struct ticker, kprof_ticker);

/*
 * Process context, under the hotplug lock. The timer samples its CPU if that has a
 * bank, and calls relay if there is one. Stopping a stopped timer does nothing.
 */
void timer_start_on(unsigned int cpu, u32 period_ns, timer_relay *relay);
void timer_stop_on(unsigned int cpu);

void timer_charge_due(u64 from, u64 to, unsigned int irq, void *handler);

/* A handler had this CPU, which has a bank, between these times. With interrupts off. */
static __always_inline void timer_charge(u64 from, u64 to, unsigned int irq, void *handler)
{
	if (unlikely(__this_cpu_read(kprof_ticker.pace.due_ns) <= to) &&
	    __this_cpu_read(kprof_ticker.active))
		timer_charge_due(from, to, irq, handler);
}

#endif
