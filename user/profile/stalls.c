// SPDX-License-Identifier: GPL-2.0
/* Weighs samples by the periods that their CPU missed. */
#include "profile/stalls.h"

#include <math.h>

#include "base/macros.h"

#define Z_95 1.96

static bool is_exact_busy(const struct sample *sample)
{
	return sample->kind == KPROF_KIND_EXACT && sample->context != KPROF_CONTEXT_IDLE;
}

void stalls_count_samples(struct profile *snapshot)
{
	vec_for_each(sample, &snapshot->samples) {
		struct cpu_audit *cpu =
			(struct cpu_audit *)run_find_cpu(snapshot->runs.items, sample->cpu);

		if (cpu && is_exact_busy(sample))
			cpu->exact_busy += sample->count;
	}
}

/* An older module did not tell stalls from pauses, and its runs keep the figures that they had. */
static bool is_weighed(const struct run *run, const struct cpu_audit *cpu)
{
	return run->flags & KPROF_RUN_STALLS && run->period_ns && cpu && cpu->taken;
}

/* The periods that only exact, busy samples lose. All kinds lose the other missed ones alike. */
static double short_stalls(const struct cpu_audit *cpu)
{
	if (cpu->source != KPROF_SOURCE_TIMER || !cpu->exact_busy)
		return 0;
	return cpu->missed[KPROF_MISS_STALLED] - MIN(cpu->paused, cpu->missed[KPROF_MISS_STALLED]);
}

double sample_periods(const struct profile *profile, const struct sample *sample)
{
	const struct run *run = &profile->runs.items[sample->run];
	const struct cpu_audit *cpu = sample->wait ? NULL : run_find_cpu(run, sample->cpu);
	double stalled, periods;

	if (!is_weighed(run, cpu))
		return 1;
	stalled = short_stalls(cpu);
	periods = fmax(((double)cpu->taken + sum_causes(cpu->missed)) / (cpu->taken + stalled), 1);
	return stalled && is_exact_busy(sample) ? periods * (1 + stalled / cpu->exact_busy) :
						  periods;
}

bool stalls_matter(const struct profile *profile)
{
	double missed = 0, taken = 0;

	vec_for_each(run, &profile->runs) {
		vec_for_each(cpu, &run->cpus) {
			missed += is_weighed(run, cpu) ? sum_causes(cpu->missed) : 0;
			taken += cpu->taken;
		}
	}
	return percent(missed, missed + taken) > MANY_MISSED_PERCENT;
}

/* Stalls in handlers and masked code cannot be seen. They are taken to be like the others. */
double stalls_variance(const struct profile *profile)
{
	double squares = 0, all = 0, seen = 0;

	vec_for_each(run, &profile->runs)
		vec_for_each(cpu, &run->cpus)
			if (is_weighed(run, cpu))
				squares += cpu->stall_squares * pow(run->period_ns, 2);
	if (!squares)
		return 0;
	vec_for_each(sample, &profile->samples) {
		double periods = sample->count * sample_periods(profile, sample);

		all += periods;
		seen += sample->kind == KPROF_KIND_EXACT ? periods : 0;
	}
	return seen ? squares * all / seen : squares;
}

double stalls_margin(double variance, double ns, uint64_t samples, double share)
{
	if (!samples || !ns)
		return 100;
	return fmin(Z_95 * sqrt(fmax(share * (100 - share), 0) *
				(variance / (ns * ns) + 1.0 / samples)),
		    100);
}

/* What is rounded off one count goes to the next, so that the sum is right. */
void stalls_spread(struct profile *profile)
{
	double carry = 0;

	vec_for_each(sample, &profile->samples) {
		double more = carry + sample->count * (sample_periods(profile, sample) - 1);
		uint64_t whole = fmin(fmax(round(more), 0), UINT32_MAX);

		if (!sample->count || sample->count > INT64_MAX)
			continue;
		carry = fmin(more - whole, 1);
		sample->count += whole;
	}
	vec_for_each(run, &profile->runs) {
		vec_for_each(cpu, &run->cpus) {
			if (!is_weighed(run, cpu))
				continue;
			cpu->taken += sum_causes(cpu->missed);
			cpu->recorded += sum_causes(cpu->missed);
			memset(cpu->missed, 0, sizeof(cpu->missed));
		}
	}
}
