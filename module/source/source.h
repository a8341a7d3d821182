/* SPDX-License-Identifier: GPL-2.0 */
/* What makes the ticks. One source runs at a time. */
#ifndef KPROF_SOURCE_H
#define KPROF_SOURCE_H

#include <linux/cpumask.h>
#include <linux/kernel.h>
#include <linux/kprof.h>

/* What a run asks of its source, and what came of it. */
struct source_setup {
	struct kprof_config config;
	u32 hz; /* lower than asked for if low_res */
	u32 period_ns; /* 0 for the PMU */
	u32 event_period; /* the PMU's, set when it first starts */
	u32 run_flags; /* the KPROF_RUN_* flags that the source sets; under the hotplug lock */
	bool low_res;
	bool stopping; /* every CPU is about to be stopped */
	char refusal[sizeof_field(struct kprof_state, refusal)];
};

/* All are for process context, on any CPU, one at a time. */
struct source {
	/* Optional. They bracket the rest, outside the hotplug lock. */
	int (*prepare)(struct source_setup *setup);
	void (*finish)(void);

	/*
	 * For every online CPU, sampled or not, under the hotplug lock. A sampled CPU
	 * has its bank by then. cpu_stop() follows a failed cpu_start() too, and once it
	 * returns no tick arrives on that CPU.
	 */
	int (*cpu_start)(struct source_setup *setup, unsigned int cpu);
	void (*cpu_stop)(struct source_setup *setup, unsigned int cpu);

	/* Optional. Updates a sampled CPU's audit before a flush or a stop, under the hotplug lock. */
	void (*poll)(struct source_setup *setup, unsigned int cpu);
};

extern const struct source timer_source, pmu_source, nmi_source;

/* Words a refusal, ending with the source that always works, and gives the error back. */
#define source_refuse(setup, err, format, ...)                                              \
	({                                                                                  \
		scnprintf((setup)->refusal, sizeof((setup)->refusal),                       \
			  format "; the timer source works on any machine", ##__VA_ARGS__); \
		(err);                                                                      \
	})

static inline bool nmi_source_possible(void)
{
#ifdef HAVE_NMI_SOURCE
	return num_online_cpus() > 1;
#else
	return false;
#endif
}

static inline bool config_has_cpu(const struct kprof_config *config, unsigned int cpu)
{
	return cpu < KPROF_MAX_CPUS && (config->cpus[cpu / 8] & 1U << cpu % 8);
}

#endif
