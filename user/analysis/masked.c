// SPDX-License-Identifier: GPL-2.0
/*
 * On a CPU that a timer or a plain interrupt samples, a late sample means that its own
 * interrupts were off. On one that gets NMIs, it means that the sender's were.
 */
#include "analysis/masked.h"

#include "analysis/late.h"
#include "analysis/thresholds.h"
#include "base/alloc.h"
#include "base/text.h"
#include "profile/stalls.h"

#define WORTH_SAYING_PERCENT 2
/* Even an idle sender has interrupts off for its own tick, which takes long in a guest. */
#define BIASED_PERCENT 10
#define PLACES_SHOWN 3

struct lateness {
	uint64_t late, stalled, periods;
	double worst; /* the share on one CPU */
	const struct run *worst_run;
	uint32_t worst_cpu;
	size_t nr_cpus;
};

static bool is_late(const struct profile *profile, const struct sample *sample, bool by_nmi)
{
	const struct cpu_audit *cpu;

	if (sample->kind != KPROF_KIND_LATE)
		return false;
	cpu = run_find_cpu(&profile->runs.items[sample->run], sample->cpu);
	return cpu && (cpu->source == KPROF_SOURCE_NMI) == by_nmi;
}

/*
 * Stalled periods count in the whole: a late sample stands for every period that it
 * waited, a hypervisor's pause included, while other samples lose those periods.
 */
static void add_cpu(struct lateness *sum, const struct run *run, const struct cpu_audit *cpu,
		    uint64_t late)
{
	uint64_t periods = cpu->taken + sum_causes(cpu->missed);

	sum->late += late;
	sum->stalled += cpu->missed[KPROF_MISS_STALLED];
	sum->periods += periods;
	sum->nr_cpus++;
	if (periods > FEW_SAMPLES && percent(late, periods) > sum->worst) {
		sum->worst = percent(late, periods);
		sum->worst_run = run;
		sum->worst_cpu = cpu->cpu;
	}
}

static struct lateness measure(const struct profile *profile, bool by_nmi)
{
	size_t *first = xcalloc(profile->runs.count + 1, sizeof(*first));
	struct lateness sum = {};
	uint64_t *late;

	for (size_t i = 0; i < profile->runs.count; i++)
		first[i + 1] = first[i] + profile->runs.items[i].cpus.count;
	late = xcalloc(first[profile->runs.count], sizeof(*late));
	vec_for_each(sample, &profile->samples) {
		const struct run *run = &profile->runs.items[sample->run];

		if (is_late(profile, sample, by_nmi))
			late[first[sample->run] +
			     (run_find_cpu(run, sample->cpu) - run->cpus.items)] += sample->count;
	}
	for (size_t i = 0, n = 0; i < profile->runs.count; i++) {
		vec_for_each(cpu, &profile->runs.items[i].cpus) {
			if ((cpu->source == KPROF_SOURCE_NMI) == by_nmi)
				add_cpu(&sum, &profile->runs.items[i], cpu,
					late[n] + (by_nmi ? cpu->missed[KPROF_MISS_SENDER] : 0));
			n++;
		}
	}
	free(late);
	free(first);
	return sum;
}

static void append_places(char **line, const struct profile *profile, uint64_t periods)
{
	VEC(uint64_t) counts = {};
	struct intern labels = {};

	vec_for_each(sample, &profile->samples) {
		uint32_t index;
		char *label;

		if (!sample->depth || !is_late(profile, sample, false))
			continue;
		label = late_name(profile, sample) ?
				xstrdup(late_name(profile, sample)) :
				location_label(profile, profile->frames.items[sample->frames]);
		index = intern_bytes(&labels, label, strlen(label));
		free(label);
		if (index == counts.count)
			vec_push(&counts, 0);
		counts.items[index] += sample->count;
	}
	for (size_t shown = 0; shown < MIN(counts.count, PLACES_SHOWN); shown++) {
		size_t top = 0;

		for (size_t i = 1; i < counts.count; i++)
			if (counts.items[i] > counts.items[top])
				top = i;
		append(line, "%s %s (%.1f%%)", shown ? "," : ":",
		       (const char *)labels.keys.items[top].bytes,
		       percent(counts.items[top], periods));
		counts.items[top] = 0;
	}
	vec_free(&counts);
	intern_free(&labels);
}

static const char *way_to_see_inside(const struct run *run)
{
	if (run->source == KPROF_SOURCE_NMI)
		return "that CPU sends the NMIs and gets none, so make an idle one the nmi_sender";
	if (run->flags & KPROF_RUN_NMI_POSSIBLE)
		return "to see inside, use the nmi source";
	if (!strcmp(run->arch, "aarch64"))
		return "to see inside, use the pmu source on a kernel booted with irqchip.gicv3_pseudo_nmi=1";
	if (strstr(run->arch, "86"))
		return "to see inside, use the pmu source if there is a PMU, or add a CPU for the nmi source";
	return "to see inside, use the pmu source if this machine's PMU raises NMIs";
}

char *masked_warning(const struct profile *profile)
{
	struct lateness masked = measure(profile, false);
	char *line = NULL;

	if (masked.worst < WORTH_SAYING_PERCENT)
		return NULL;
	if (percent(masked.stalled, masked.periods) > MANY_MISSED_PERCENT)
		append(&line, "with stalls that look the same, at most ");
	append(&line, "%.1f%% ran with interrupts off", percent(masked.late, masked.periods));
	if (masked.nr_cpus > 1 || masked.worst_run->source == KPROF_SOURCE_NMI)
		append(&line, " (%.1f%% of CPU %u)", masked.worst, masked.worst_cpu);
	append(&line, ", and is counted where they came back on");
	append_places(&line, profile, masked.periods);
	append(&line, "; %s", way_to_see_inside(masked.worst_run));
	return line;
}

char *sender_warning(const struct profile *profile)
{
	struct lateness sent = measure(profile, true);

	if (sent.worst < BIASED_PERCENT)
		return NULL;
	return xasprintf(
		"the result is biased, as the sender had interrupts off when %.1f%% of the NMIs were due: they miss what other CPUs did meanwhile; keep the load off the sender, or make an idle CPU the nmi_sender",
		percent(sent.late, sent.periods));
}
