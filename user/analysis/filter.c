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

struct error *filter_cpus(struct profile *profile, const struct cpulist *cpus)
{
	struct error *err = check_cpus(profile, cpus);
	size_t kept = 0;

	if (err)
		return err;

	vec_for_each(sample, &profile->samples)
		if (cpulist_has(cpus, sample->cpu))
			profile->samples.items[kept++] = *sample;
	profile->samples.count = kept;

	kept = 0;
	vec_for_each(irq, &profile->irqs)
		if (cpulist_has(cpus, irq->cpu))
			profile->irqs.items[kept++] = *irq;
	profile->irqs.count = kept;

	vec_for_each(run, &profile->runs) {
		kept = 0;
		vec_for_each(audit, &run->cpus)
			if (cpulist_has(cpus, audit->cpu))
				run->cpus.items[kept++] = *audit;
		run->cpus.count = kept;

		kept = 0;
		vec_for_each(cell, &run->timeline)
			if (cpulist_has(cpus, cell->cpu))
				run->timeline.items[kept++] = *cell;
		run->timeline.count = kept;
	}
	return NULL;
}
