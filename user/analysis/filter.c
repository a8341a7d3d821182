// SPDX-License-Identifier: GPL-2.0
/* Narrows a profile to some of its CPUs. */
#include "analysis/filter.h"

#include "profile/slices.h"

static struct error *check_cpus(const struct profile *profile, const struct cpulist *cpus)
{
	struct cpulist known = {};
	struct error *err;
	char *list;

	if (profile->format == FORMAT_CLASSIC)
		return error_new(
			"%s is a classic profile, which does not tell CPUs apart; leave out -C, or profile with kprof.ko",
			profile->origin);

	vec_for_each(run, &profile->runs) {
		vec_for_each(audit, &run->cpus) {
			if (cpulist_has(cpus, audit->cpu))
				return NULL;
			cpulist_add(&known, audit->cpu);
		}
	}
	list = cpulist_format(&known);
	err = error_new("%s has none of those CPUs; choose from %s", profile->origin, list);
	free(list);
	return err;
}

/* For a list of anything that has a CPU. */
#define keep_cpus(list, cpus)                                  \
	do {                                                   \
		size_t kept = 0;                               \
                                                               \
		vec_for_each(item, list)                       \
			if (cpulist_has(cpus, item->cpu))      \
				(list)->items[kept++] = *item; \
		(list)->count = kept;                          \
	} while (0)

#define ON_CPUS(type)                                                      \
	static bool type##_is_on(const void *row, const void *cpus)        \
	{                                                                  \
		return cpulist_has(cpus, ((const struct type *)row)->cpu); \
	}

ON_CPUS(sample)
ON_CPUS(irq_stat)
ON_CPUS(ipi_sender)
ON_CPUS(latency)

struct error *filter_cpus(struct profile *profile, const struct cpulist *cpus)
{
	struct error *err = check_cpus(profile, cpus);
	uint32_t numbers[KPROF_MAX_CPUS];

	if (err)
		return err;

	for (uint32_t cpu = 0; cpu < KPROF_MAX_CPUS; cpu++)
		numbers[cpu] = cpulist_has(cpus, cpu) ? cpu : NO_INDEX;
	slices_renumber(profile, GAINS_CPUS, numbers);
	profile_keep_rows(profile, GAINS_SAMPLES, sample_is_on, cpus);
	profile_keep_rows(profile, GAINS_LOCKS, sample_is_on, cpus);
	profile_keep_rows(profile, GAINS_IRQS, irq_stat_is_on, cpus);
	profile_keep_rows(profile, GAINS_WORK, irq_stat_is_on, cpus);
	profile_keep_rows(profile, GAINS_SENDERS, ipi_sender_is_on, cpus);
	profile_keep_rows(profile, GAINS_LATENCIES, latency_is_on, cpus);
	vec_for_each(run, &profile->runs) {
		keep_cpus(&run->cpus, cpus);
		keep_cpus(&run->timeline, cpus);
	}
	return NULL;
}
