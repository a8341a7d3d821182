// SPDX-License-Identifier: GPL-2.0
/* Runs one function with interrupts off for 75% of the time, and another with them on. */
#include "workload.h"

static unsigned int cycle_us = 1000;
module_param(cycle_us, uint, 0644);

/* In each function; and from masking until the interrupts that waited have been served. */
static u64 spent[3];

static workload_function void masked_work(unsigned long loops)
{
	burn(loops);
}

static workload_function void open_work(unsigned long loops)
{
	burn(loops);
}

static void run(u64 end)
{
	unsigned long quarter = loops_per_us() * cycle_us / 4;

	while (ktime_get_ns() < end) {
		u64 masked_at = ktime_get_ns();

		local_irq_disable();
		TIMED(spent[0], masked_work(3 * quarter));
		local_irq_enable();
		spent[2] += ktime_get_ns() - masked_at;
		TIMED(spent[1], open_work(quarter));
		cond_resched();
	}
}

WORKLOAD(run, spent);
