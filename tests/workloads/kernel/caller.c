// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the interrupt handler of a real driver that has no hardware. Every pointer
 * in the made-up device leads to a page of zeroes, which the handler takes for its
 * registers. It finds no event pending there, and returns.
 */
#include <linux/interrupt.h>

#include "workload.h"

static unsigned long handler;
module_param(handler, ulong, 0);

static u64 spent[1];
static u32 registers[1024];
static void *device[2048];

static void call_many(void)
{
	int i;

	for (i = 0; i < 1000; i++)
		((irq_handler_t)handler)(0, device);
}

static void run(u64 end)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(device); i++)
		device[i] = registers;
	while (ktime_get_ns() < end) {
		TIMED(spent[0], call_many());
		cond_resched();
	}
}

WORKLOAD(run, spent);
