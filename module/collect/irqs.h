/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a CPU's handlers and softirqs are doing. Each level has a clock that stands still while the
 * levels above it run. For that CPU, with interrupts off; an NMI may only read it.
 */
#ifndef KPROF_COLLECT_IRQS_H
#define KPROF_COLLECT_IRQS_H

#include <linux/interrupt.h>

#include "collect/durations.h"

/* A handler can call others, as an interrupt controller behind a GPIO line does. */
#define MAX_NESTING 4

struct hard_frame {
	const struct irqaction *action;
	u64 own_ns;
	unsigned int irq;
};

/* A handler thread's run, and any that follow it with no sleep in between. */
struct thread_run {
	const struct task_struct *task; /* or NULL; only compared */
	u64 ns;
	bool guessed; /* its start was not seen */
	atomic_t queued; /* runs that have been asked for since it began; any CPU adds to it */
};

struct irq_state {
	struct durations *recent[16]; /* values in the bank's table, by line */
	struct durations *softirqs[NR_SOFTIRQS]; /* likewise */
	struct hard_frame inner; /* with no action outside a handler */
	u64 resumed_ns; /* when it last got the CPU */
	unsigned int nr_outer;
	struct hard_frame outer[MAX_NESTING - 1];

	const struct task_struct *soft_task; /* the one in a softirq, or NULL */
	u64 soft_since, soft_own_ns;

	struct thread_run thread; /* on this CPU */
	u64 thread_since;
	struct thread_run paused; /* the last to leave in mid-run */

	/* The kernel wakes a handler's thread only after the handler has ended. */
	pid_t wanted_thread; /* or 0 */
	unsigned int wanted_by_irq;

	/* All the time spent at these levels. These two come last, and are never reset. */
	u64 hard_ns, soft_ns;
};

DECLARE_PER_CPU(struct irq_state, kprof_irq_state);

extern const char softirq_names[NR_SOFTIRQS][KPROF_COMM_SIZE];

/* A level's clock can step back, when time is moved to a level above it afterwards. */
static __always_inline u64 time_since(u64 clock, u64 since)
{
	return max_t(s64, clock - since, 0);
}

/* It runs while a thread itself has the CPU. */
static __always_inline u64 thread_clock(const struct irq_state *state, u64 now)
{
	return (state->soft_task == current ? state->soft_since : now - state->hard_ns) -
	       state->soft_ns;
}

/* It runs while a softirq does, and can be read only in one: soft_task must be the caller. */
static __always_inline u64 softirq_clock(const struct irq_state *state, u64 now)
{
	return now - state->hard_ns - state->soft_since + state->soft_ns;
}

/* What that clock read when the present softirq began. */
static __always_inline u64 softirq_began(const struct irq_state *state)
{
	return state->soft_ns - state->soft_own_ns;
}

#endif
