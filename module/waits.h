/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Accounts for each thread's time on and off the CPU, for a recording with KPROF_CONFIG_WALL.
 * Unless noted, calls are for process context, under the control lock and not the hotplug lock.
 */
#ifndef KPROF_WAITS_H
#define KPROF_WAITS_H

#include "sample.h"

/* The value of a wait's key, whose head.kind is an enum kprof_wait. */
struct wait_value {
	struct sample_value
		common; /* count is of waits that ended; the times are of their stacks */
	u64 running_ns, stalled_ns, runnable_ns, blocked_ns;
};

struct waits_setup {
	unsigned int max_tasks;
	struct pid_namespace *namespace;
	bool stacks;
	u32 period_ns;
};

/* Takes what a wait has come to so far. It may sleep. */
typedef void wait_sink(void *context, struct recorded_key *key, const struct wait_value *value);

/* The memory that waits_start() allocates. */
size_t waits_bytes(unsigned int max_tasks, bool stacks);

/* A thread's time stays in its slot while its CPU has no bank. */
int waits_start(const struct waits_setup *setup);
void waits_stop(void);

/* Hands over the time that no bank has yet, up to now. Returns how many threads found no slot. */
u64 waits_settle(wait_sink *sink, void *context);

/* The thread on this CPU lost these periods to a stall. Any context with interrupts off. */
void waits_note_stall(u64 periods);

#endif
