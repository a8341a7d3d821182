// SPDX-License-Identifier: GPL-2.0
/* Prints the nanoseconds of a lookup in the module's table, when it is 1% full and when it is full. */
#include <stdio.h>

#include "table/histogram.c"
#include "clock.h"

#define LOOKUPS 1000000

static u64 memory[256 * 1024 / sizeof(u64)];

/* Keys like the load-time run's: one head, and addresses at uneven distances. */
static __always_inline void *look_up(struct histogram *table, u64 number)
{
	const u64 key[] = { 0x10001, 0xffffffff81000000 + number * number * 3 };

	return histogram_get(table, key, 2);
}

static double time_lookups(u64 most)
{
	struct histogram table;
	u64 count = 0, start;

	histogram_init(&table, memory, sizeof(memory), 3);
	while (count < most && look_up(&table, count))
		count++;
	start = now_ns();
	for (u64 i = 0; i < LOOKUPS; i++)
		++*(u64 *)look_up(&table, i % count);
	return (double)(now_ns() - start) / LOOKUPS;
}

int main(void)
{
	printf("%f %f\n", time_lookups(48), time_lookups(UINT64_MAX));
	return 0;
}
