/* SPDX-License-Identifier: GPL-2.0 */
/* How busy each CPU was, and so what limits the load. */
#ifndef KPROF_ANALYSIS_CPU_LOAD_H
#define KPROF_ANALYSIS_CPU_LOAD_H

#include "analysis/keys.h"
#include "profile/stalls.h"

/* A CPU that is idle this much has time to spare. */
#define SPARE_PERCENT 20

struct cpu_load {
	uint32_t cpu;
	double all, idle, interrupts;
};

/* There are none unless the samples are the time of all that one machine ran. */
struct cpu_loads {
	VEC(struct cpu_load) all; /* the caller frees it */
	const char *unknown; /* then, why */
};

void cpu_loads_build(struct cpu_loads *loads, const struct profile *profile);

/* These two may give NULL. */
const struct cpu_load *cpu_load_of(const struct cpu_loads *loads, uint32_t cpu);
const struct cpu_load *cpu_loads_idlest(const struct cpu_loads *loads);

static inline double cpu_load_busy(const struct cpu_load *load)
{
	return 100 - percent(load->idle, load->all);
}

static inline double cpu_load_interrupts(const struct cpu_load *load)
{
	return percent(load->interrupts, load->all);
}

/* In a handler, a handler's thread or a softirq. */
static inline bool serves_interrupt(const struct sample *sample)
{
	return sample->irq || sample->context == KPROF_CONTEXT_HARDIRQ ||
	       sample->context == KPROF_CONTEXT_SOFTIRQ;
}

/* Of all of its counts. */
static inline double sample_ns(const struct profile *profile, const struct sample *sample)
{
	return sample->count * sample_periods(profile, sample) *
	       profile->runs.items[sample->run].period_ns;
}

/* One clause. The caller frees it. */
char *describe_limit(const struct cpu_loads *loads, struct labels *labels);

#endif
