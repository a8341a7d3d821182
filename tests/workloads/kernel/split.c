// SPDX-License-Identifier: GPL-2.0
/*
 * Three functions that share the time 6:3:1. The first is global and the others
 * are static, so that stripping leaves a name for them to be mistaken for.
 */
#include "workload.h"

static u64 spent[3];

void split_six(unsigned long unit);

workload_function void split_six(unsigned long unit)
{
	burn(6 * unit);
}

static workload_function void split_three(unsigned long unit)
{
	burn(3 * unit);
}

static workload_function void split_one(unsigned long unit)
{
	burn(unit);
}

static void run(u64 end)
{
	unsigned long unit = 100 * loops_per_us();

	while (ktime_get_ns() < end) {
		TIMED(spent[0], split_six(unit));
		TIMED(spent[1], split_three(unit));
		TIMED(spent[2], split_one(unit));
		cond_resched();
	}
}

WORKLOAD(run, spent);
