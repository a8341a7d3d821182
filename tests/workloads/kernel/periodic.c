// SPDX-License-Identifier: GPL-2.0
/*
 * Work that is locked to the clock at exactly the default sampling rate: one
 * function for the first 30% of each period, another for the rest. A sampler with
 * a fixed period would give all of the time to one of them.
 */
#include "workload.h"

#define PERIOD_NS (NSEC_PER_SEC / 997)

static u64 spent[2];

static __always_inline void burn_until(u64 end, unsigned long loops)
{
	while (ktime_get_ns() < end)
		burn(loops);
}

static workload_function void periodic_short(u64 end, unsigned long loops)
{
	burn_until(end, loops);
}

static workload_function void periodic_long(u64 end, unsigned long loops)
{
	burn_until(end, loops);
}

static void run(u64 end)
{
	unsigned long loops = 20 * loops_per_us();
	u64 period;

	for (period = ktime_get_ns(); period < end; period += PERIOD_NS) {
		TIMED(spent[0], periodic_short(period + PERIOD_NS * 3 / 10, loops));
		TIMED(spent[1], periodic_long(period + PERIOD_NS, loops));
		cond_resched();
	}
}

WORKLOAD(run, spent);
