/* SPDX-License-Identifier: GPL-2.0 */
/* Using time and measuring it. */
#ifndef KPROF_WORKLOAD_CLOCK_H
#define KPROF_WORKLOAD_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* Inlined, so its time is its caller's own. */
static __always_inline void burn(uint64_t loops)
{
	while (loops--)
		__asm__ volatile("");
}

#endif
