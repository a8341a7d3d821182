/* SPDX-License-Identifier: GPL-2.0 */
/* Using time and measuring it. */
#ifndef KPROF_WORKLOAD_CLOCK_H
#define KPROF_WORKLOAD_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

#define now_ns() read_clock(CLOCK_MONOTONIC)
#define cpu_ns() read_clock(CLOCK_THREAD_CPUTIME_ID)

/* Inlined, so its time is its caller's own. */
static inline __attribute__((always_inline)) void burn(uint64_t loops)
{
	while (loops--)
		__asm__ volatile("");
}

#endif
