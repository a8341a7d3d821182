/* SPDX-License-Identifier: GPL-2.0 */
/* What makes the ticks. One source runs at a time. */
#ifndef KPROF_SOURCE_H
#define KPROF_SOURCE_H

#include <linux/kprof.h>
#include <linux/time64.h>

struct source {
	const char *name;

	/*
	 * Called for every online CPU, sampled or not, in process context on any CPU,
	 * one at a time and under the hotplug lock. A sampled CPU has its bank by then.
	 * After cpu_stop() returns, no tick arrives on that CPU.
	 */
	void (*cpu_start)(const struct kprof_config *config, unsigned int cpu);
	void (*cpu_stop)(const struct kprof_config *config, unsigned int cpu);
};

extern const struct source timer_source;

static inline u32 config_period_ns(const struct kprof_config *config)
{
	return NSEC_PER_SEC / config->hz;
}

static inline bool config_has_cpu(const struct kprof_config *config, unsigned int cpu)
{
	return cpu < KPROF_MAX_CPUS && (config->cpus[cpu / 8] & 1U << cpu % 8);
}

#endif
