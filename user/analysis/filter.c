// SPDX-License-Identifier: GPL-2.0
/* Narrows a profile to some of its CPUs. */
#include "analysis/filter.h"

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

struct error *filter_cpus(struct profile *profile, const struct cpulist *cpus)
{
	struct error *err = check_cpus(profile, cpus);

	if (err)
		return err;

	keep_cpus(&profile->samples, cpus);
	for (enum timings_id id = 0; id < NR_TIMINGS; id++)
		keep_cpus(&profile->timings[id], cpus);
	keep_cpus(&profile->senders, cpus);
	keep_cpus(&profile->locks, cpus);
	keep_cpus(&profile->latencies, cpus);
	vec_for_each(run, &profile->runs) {
		keep_cpus(&run->cpus, cpus);
		keep_cpus(&run->timeline, cpus);
	}
	return NULL;
}
