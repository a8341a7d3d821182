// SPDX-License-Identifier: GPL-2.0
/* Sums up a profile, and words a warning for each thing that casts doubt on its numbers. */
#include "analysis/audit.h"

#include <inttypes.h>

#include "base/alloc.h"

struct totals {
	uint64_t samples;
	uint64_t contexts[KPROF_NR_CONTEXTS];
	size_t nr_cpus;
	struct cpu_audit cpus; /* summed */
};

static const char *const drop_causes[KPROF_MAX_CAUSES] = {
	[KPROF_DROP_NO_REGS] =
		"the interrupt gave no registers; report this, with the kernel's version",
	[KPROF_DROP_TABLE_FULL] =
		"a CPU's table was full; lower the rate, or load the module with a larger table_kb",
	[KPROF_DROP_STORE_FULL] =
		"the module's store was full; reset more often, or load it with a larger store_mb",
};

static const char *const miss_causes[KPROF_MAX_CAUSES] = {
	[KPROF_MISS_STALLED] =
		"a hypervisor, firmware or a long interrupt had the CPU; lower the rate, or use a quieter host",
	[KPROF_MISS_LOW_RES] = "the kernel has no high-resolution timers; lower the rate to its HZ",
};

static void add_cpu(struct cpu_audit *sum, const struct cpu_audit *cpu)
{
	sum->expected += cpu->expected;
	sum->taken += cpu->taken;
	sum->recorded += cpu->recorded;
	for (int i = 0; i < KPROF_MAX_CAUSES; i++) {
		sum->dropped[i] += cpu->dropped[i];
		sum->missed[i] += cpu->missed[i];
	}
}

static void add_up(struct totals *totals, const struct profile *profile)
{
	vec_for_each(sample, &profile->samples) {
		totals->samples += sample->count;
		totals->contexts[sample->context] += sample->count;
	}
	vec_for_each(run, &profile->runs) {
		totals->nr_cpus += run->cpus.count;
		vec_for_each(cpu, &run->cpus)
			add_cpu(&totals->cpus, cpu);
	}
}

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

static uint64_t sum_causes(const uint64_t *counts)
{
	uint64_t sum = 0;

	for (int i = 0; i < KPROF_MAX_CAUSES; i++)
		sum += counts[i];
	return sum;
}

static const char *main_cause(const uint64_t *counts, const char *const *causes)
{
	int largest = 0;

	for (int i = 1; i < KPROF_MAX_CAUSES; i++)
		if (counts[i] > counts[largest])
			largest = i;
	return causes[largest] ?: "of something that only a newer version of this command knows";
}

static char *summarise(const struct profile *profile, const struct totals *totals)
{
	const struct run *run = &profile->runs.items[0];
	char *line;

	line = xasprintf("%s: %s at %u Hz%s, %.2f s on %zu CPU%s, %" PRIu64 " samples:",
			 profile->origin, source_name(run->source), run->hz,
			 run->flags & KPROF_RUN_RUNNING ? "" : " (stopped)", run->duration_ns / 1e9,
			 totals->nr_cpus, totals->nr_cpus == 1 ? "" : "s", totals->samples);
	for (int i = 0; i < KPROF_NR_CONTEXTS; i++) {
		char *longer = xasprintf("%s%s %s %.1f%%", line, i ? "," : "", context_name(i),
					 percent(totals->contexts[i], totals->samples));

		free(line);
		line = longer;
	}
	return line;
}

/* Each check returns a warning or NULL. */
static char *check_dropped(const struct totals *totals)
{
	const struct cpu_audit *cpus = &totals->cpus;
	uint64_t dropped = sum_causes(cpus->dropped);

	if (!dropped)
		return NULL;
	return xasprintf("%" PRIu64 " of %" PRIu64
			 " samples (%.1f%%) were dropped, mainly because %s",
			 dropped, cpus->taken, percent(dropped, cpus->taken),
			 main_cause(cpus->dropped, drop_causes));
}

static char *check_missed(const struct totals *totals)
{
	const struct cpu_audit *cpus = &totals->cpus;
	uint64_t missed = sum_causes(cpus->missed);
	uint64_t periods = MAX(cpus->expected, missed);

	if (percent(missed, periods) <= AUDIT_MAX_MISSED_PERCENT)
		return NULL;
	return xasprintf(
		"%" PRIu64 " of %" PRIu64 " periods (%.1f%%) were missed, mainly because %s",
		missed, periods, percent(missed, periods), main_cause(cpus->missed, miss_causes));
}

static char *check_balance(const struct totals *totals)
{
	const struct cpu_audit *cpus = &totals->cpus;
	uint64_t dropped = sum_causes(cpus->dropped);

	if (totals->samples == cpus->recorded && cpus->taken == cpus->recorded + dropped)
		return NULL;
	return xasprintf("the counts do not add up: %" PRIu64 " taken, %" PRIu64
			 " dropped, %" PRIu64 " recorded, %" PRIu64
			 " in the profile; take it again",
			 cpus->taken, dropped, cpus->recorded, totals->samples);
}

static char *(*const checks[])(const struct totals *totals) = {
	check_dropped,
	check_missed,
	check_balance,
};

void audit_profile(struct audit *audit, const struct profile *profile)
{
	struct totals totals = {};

	*audit = (struct audit){};
	add_up(&totals, profile);
	if (profile->format == FORMAT_CLASSIC) {
		audit->summary =
			xasprintf("%s: classic profile, %" PRIu64 " ticks in steps of %u bytes",
				  profile->origin, totals.samples, profile->step);
		return;
	}

	audit->summary = summarise(profile, &totals);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		char *warning = checks[i](&totals);

		if (warning)
			vec_push(&audit->warnings, warning);
	}
}

void audit_free(struct audit *audit)
{
	free(audit->summary);
	vec_for_each(warning, &audit->warnings)
		free(*warning);
	vec_free(&audit->warnings);
}
