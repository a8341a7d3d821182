// SPDX-License-Identifier: GPL-2.0
/* Has interrupts off for half of the time, and turns them on in a block that is out of line. */
#include "workload.h"

static u64 spent[2];
static bool were_on = true;

static workload_function void detour_masked(unsigned long loops)
{
	local_irq_disable();
	burn(loops);
	if (unlikely(READ_ONCE(were_on)))
		local_irq_enable();
	burn(loops / 64);
}

static workload_function void detour_unmasked(unsigned long loops)
{
	burn(loops);
}

static void run(u64 end)
{
	unsigned long half = 700 * loops_per_us();

	while (ktime_get_ns() < end) {
		TIMED(spent[0], detour_masked(half));
		TIMED(spent[1], detour_unmasked(half));
		cond_resched();
	}
}

WORKLOAD(run, spent);
