// SPDX-License-Identifier: GPL-2.0
/* A load is limited by all the CPUs, by some of them, by one thread that moves about, or by none. */
#include "analysis/cpu_load.h"

#include "base/alloc.h"
#include "base/text.h"

#define SATURATED_PERCENT 90

static const char *why_unknown(const struct profile *profile)
{
	vec_for_each(run, &profile->runs) {
		if (!run->period_ns)
			return "its samples do not stand for time";
		if (run->flags & RUN_NARROWED)
			return "only some processes were recorded";
	}
	return profile_has_hosts(profile) ? "it is of several hosts" :
	       profile->samples.count	  ? NULL :
					    "it has no samples";
}

void cpu_loads_build(struct cpu_loads *loads, const struct profile *profile)
{
	struct intern cpus = {};

	*loads = (struct cpu_loads){ .unknown = why_unknown(profile) };
	for (size_t i = 0; !loads->unknown && i < profile->samples.count; i++) {
		const struct sample *sample = &profile->samples.items[i];
		uint32_t index = intern_bytes(&cpus, &sample->cpu, sizeof(sample->cpu));
		double ns = sample_ns(profile, sample);
		struct cpu_load *load;

		if (index == loads->all.count)
			vec_push(&loads->all, (struct cpu_load){ .cpu = sample->cpu });
		load = &loads->all.items[index];
		load->all += ns;
		if (sample->context == KPROF_CONTEXT_IDLE)
			load->idle += ns;
		else if (serves_interrupt(sample))
			load->interrupts += ns;
	}
	intern_free(&cpus);
}

const struct cpu_load *cpu_load_of(const struct cpu_loads *loads, uint32_t cpu)
{
	vec_for_each(load, &loads->all)
		if (load->cpu == cpu)
			return load;
	return NULL;
}

const struct cpu_load *cpu_loads_idlest(const struct cpu_loads *loads)
{
	const struct cpu_load *idlest = NULL;

	vec_for_each(load, &loads->all)
		if (!idlest || cpu_load_busy(load) < cpu_load_busy(idlest))
			idlest = load;
	return idlest;
}

/* The value with the most busy time, on that CPU or with NO_INDEX on any; only in interrupts, or only outside them. */
static const char *commonest(struct labels *labels, enum key key, uint32_t cpu, bool interrupts,
			     double *most)
{
	VEC(double) sums = {};
	const char *text = "";

	*most = 0;
	vec_for_each(sample, &labels->profile->samples) {
		uint32_t value;

		if (sample->context == KPROF_CONTEXT_IDLE ||
		    (cpu != NO_INDEX && sample->cpu != cpu) ||
		    interrupts != serves_interrupt(sample))
			continue;
		value = label_sample(labels, key, sample);
		while (sums.count <= value)
			vec_push(&sums, 0);
		sums.items[value] += sample_ns(labels->profile, sample);
		if (sums.items[value] > *most) {
			*most = sums.items[value];
			text = label_value(labels, key, value).text;
		}
	}
	vec_free(&sums);
	return text;
}

static char *describe_saturated(const struct cpu_load *busiest, const struct cpu_load *idlest,
				struct labels *labels)
{
	bool interrupts = cpu_load_interrupts(busiest) >= cpu_load_busy(busiest) / 2;
	double ns;
	const char *who = commonest(labels, interrupts ? KEY_IRQ : KEY_PROCESS, busiest->cpu,
				    interrupts, &ns);
	char *text =
		xasprintf("CPU %u is saturated (%.0f%% busy", busiest->cpu, cpu_load_busy(busiest));

	if (*who)
		append(&text, ", %.0f%% in %s%s", percent(ns, busiest->all),
		       interrupts ? "the interrupt " : "", who);
	append(&text, ")");
	if (idlest != busiest)
		append(&text, " while CPU %u is %.0f%% idle", idlest->cpu,
		       100 - cpu_load_busy(idlest));
	return text;
}

char *describe_limit(const struct cpu_loads *loads, struct labels *labels)
{
	const struct cpu_load *idlest = cpu_loads_idlest(loads), *busiest = idlest;
	const char *thread;
	double ns;

	if (!idlest)
		return xasprintf("not known, since %s", loads->unknown);
	vec_for_each(load, &loads->all)
		busiest = cpu_load_busy(load) > cpu_load_busy(busiest) ? load : busiest;
	if (cpu_load_busy(idlest) >= SATURATED_PERCENT && loads->all.count > 1)
		return xasprintf("all %zu CPUs are saturated (at least %.0f%% busy)",
				 loads->all.count, cpu_load_busy(idlest));
	if (cpu_load_busy(busiest) >= SATURATED_PERCENT)
		return describe_saturated(busiest, idlest, labels);
	thread = commonest(labels, KEY_THREAD, NO_INDEX, false, &ns);
	if (*thread && percent(ns, busiest->all) >= SATURATED_PERCENT)
		return xasprintf("the thread %s runs %.0f%% of the time, on one CPU or another",
				 thread, percent(ns, busiest->all));
	return xasprintf(
		"no CPU is saturated (the busiest, CPU %u, is %.0f%% busy), so the load waits for something else",
		busiest->cpu, cpu_load_busy(busiest));
}
