// SPDX-License-Identifier: GPL-2.0
/* Spreads its time evenly over a few addresses, or over as many as a table holds before a flush. */
#include <linux/stringify.h>

#include "workload.h"

#define MOST_ADDRESSES 2200

static bool many;
module_param(many, bool, 0644);

static u64 rounds[1];

#define NOPS(count) asm volatile(".rept " __stringify(count) "\n nop\n .endr")

static workload_function void wide_work(void)
{
	unsigned int i;

	if (many)
		for (i = 0; i < 10; i++)
			NOPS(MOST_ADDRESSES);
	else
		for (i = 0; i < MOST_ADDRESSES; i++)
			NOPS(8);
}

static void run(u64 end)
{
	for (rounds[0] = 0; ktime_get_ns() < end; rounds[0]++) {
		wide_work();
		cond_resched();
	}
}

WORKLOAD(run, rounds);
