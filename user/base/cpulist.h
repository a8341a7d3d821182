/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, written as the kernel writes them: 0,2-5. */
#ifndef KPROF_BASE_CPULIST_H
#define KPROF_BASE_CPULIST_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/kprof.h>

#include "base/error.h"

/* Laid out as kprof_config.cpus. */
struct cpulist {
	uint8_t bits[KPROF_MAX_CPUS / 8];
};

struct error *cpulist_parse(struct cpulist *cpus, const char *text) MUST_CHECK;

static inline bool cpulist_has(const struct cpulist *cpus, uint32_t cpu)
{
	return cpu < KPROF_MAX_CPUS && (cpus->bits[cpu / 8] >> cpu % 8 & 1);
}

/* cpu must be below KPROF_MAX_CPUS. */
static inline void cpulist_add(struct cpulist *cpus, uint32_t cpu)
{
	cpus->bits[cpu / 8] |= 1 << cpu % 8;
}

/* The caller frees the result. */
char *cpulist_format(const struct cpulist *cpus);

#endif
