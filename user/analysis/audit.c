// SPDX-License-Identifier: GPL-2.0
/* Sums up a profile, and words a warning for each thing that casts doubt on its numbers. */
#include "analysis/audit.h"

#include <inttypes.h>

#include "analysis/masked.h"
#include "analysis/thresholds.h"
#include "base/alloc.h"
#include "base/cpulist.h"
#include "base/text.h"

#define MUCH_UNMAPPED_PERCENT 5

struct totals {
	const struct profile *profile;
	uint64_t samples, coarse, shortened;
	double ns;
	double periods, contexts[KPROF_NR_CONTEXTS], guest;
	struct wholeness stacks, wait_stacks;
	uint32_t run_flags; /* that any run has */
	size_t nr_cpus;
	struct cpu_audit cpus; /* summed */
};

struct cause {
	const char *name;
	const char *explanation;
};

static const struct cause drop_causes[KPROF_MAX_CAUSES] = {
	[KPROF_DROP_NO_REGS] = { "no_regs",
				 "the interrupt gave no registers; report this, with the kernel's version" },
	[KPROF_DROP_TABLE_FULL] = { "table_full",
				    "a CPU's table was full; lower the rate, or load the module with a larger table_kb" },
	[KPROF_DROP_STORE_FULL] = { "store_full",
				    "the module's store was full; reset more often, or load it with a larger store_mb" },
};

static const struct cause miss_causes[KPROF_MAX_CAUSES] = {
	[KPROF_MISS_STALLED] = { "stalled",
				 "a hypervisor, firmware or an untraced interrupt had the CPU; lower the rate, or use a quieter host" },
	[KPROF_MISS_SENDER] = { "sender_held_off",
				"the NMI's sender had interrupts off; choose an idle CPU as nmi_sender" },
	[KPROF_MISS_UNANSWERED] = { "unanswered",
				    "NMIs were slow to arrive, as when a hypervisor has the CPU; lower the rate, or use a quieter host" },
	[KPROF_MISS_THROTTLED] = { "throttled",
				   "the kernel throttled the counter; lower the rate" },
	[KPROF_MISS_DEAD] = { "dead_counter",
			      "the counter stopped interrupting; use the timer source" },
	[KPROF_MISS_RESTED] = { "rested",
				"sampling paused, as it was taking most of a CPU; lower the rate" },
};

const char *drop_cause_name(unsigned int cause)
{
	return drop_causes[cause].name;
}

const char *miss_cause_name(unsigned int cause)
{
	return miss_causes[cause].name;
}

static void add_up(struct totals *totals, const struct profile *profile)
{
	struct intern places = {}; /* a series of runs has the same CPUs again and again */

	vec_for_each(sample, &profile->samples) {
		double periods = sample->count * sample_periods(profile, sample);

		totals->samples += sample->count;
		if (sample->flags & SAMPLE_SHORTENED)
			totals->shortened += sample->count;
		else if (sample->flags & SAMPLE_COARSE)
			totals->coarse += sample->count;
		totals->ns += periods * profile->runs.items[sample->run].period_ns;
		totals->periods += periods;
		totals->contexts[sample->context] += periods;
		totals->guest += sample->flags & SAMPLE_GUEST ? periods : 0;
	}
	vec_for_each(run, &profile->runs) {
		totals->run_flags |= run->flags;
		vec_for_each(cpu, &run->cpus) {
			intern_bytes(&places, (uintptr_t[]){ (uintptr_t)run->host, cpu->cpu },
				     2 * sizeof(uintptr_t));
			cpu_audit_add(&totals->cpus, cpu);
		}
	}
	count_whole_stacks(&totals->stacks, &totals->wait_stacks, profile);
	totals->nr_cpus = places.keys.count;
	intern_free(&places);
}

static const char *main_cause(const uint64_t *counts, const struct cause *causes)
{
	int largest = 0;

	for (int i = 1; i < KPROF_MAX_CAUSES; i++)
		if (counts[i] > counts[largest])
			largest = i;
	return causes[largest].explanation ?:
		       "of something that only a newer version of this command knows";
}

static const char *state_of(const struct run *run)
{
	if (run->flags & RUN_CHECKPOINT)
		return " (a checkpoint)";
	if (run->flags & KPROF_RUN_PAUSED)
		return " (paused by a recording)";
	return run->flags & (KPROF_RUN_RUNNING | KPROF_RUN_RECORDING) ? "" : " (stopped)";
}

static char *summarise(const struct profile *profile, const struct totals *totals)
{
	const struct run *run = &profile->runs.items[0];
	char *source = run_describe_source(run), *line = NULL;
	uint64_t duration_ns = 0;

	vec_for_each(each, &profile->runs)
		duration_ns += each->duration_ns;
	append(&line, "%s", profile->origin);
	if (profile->stretch.to_ns)
		append(&line, ", from %.3f to %.3f s", profile->stretch.from_ns / 1e9,
		       profile->stretch.to_ns / 1e9);
	append(&line, ": ");
	if (profile->runs.count > 1)
		append(&line, "%zu runs, the first by ", profile->runs.count);
	append(&line, "%s%s, %.2f s on %zu CPU%s, %" PRIu64 " samples:", source, state_of(run),
	       duration_ns / 1e9, totals->nr_cpus, totals->nr_cpus == 1 ? "" : "s",
	       totals->samples);
	for (int i = 0; i < KPROF_NR_CONTEXTS; i++) {
		append(&line, "%s %s %.1f%%", i ? "," : "", context_name(i),
		       percent(totals->contexts[i], totals->periods));
		if (i == KPROF_CONTEXT_USER && totals->guest)
			append(&line, " (with [guest] %.1f%%)",
			       percent(totals->guest, totals->periods));
	}
	if (percent(totals->cpus.steal_ns, totals->cpus.active_ns) >= 0.05)
		append(&line, "; the kernel counts %.1f%% of the time as stolen",
		       percent(totals->cpus.steal_ns, totals->cpus.active_ns));
	free(source);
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
	char *line = NULL;

	if (percent(missed, periods) <= MANY_MISSED_PERCENT)
		return NULL;
	append(&line, "%" PRIu64 " of %" PRIu64 " periods (%.1f%%) were missed, mainly because %s",
	       missed, periods, percent(missed, periods), main_cause(cpus->missed, miss_causes));
	if (stalls_matter(totals->profile))
		append(&line, "; shares are of elapsed time, and right to within %.1f points",
		       stalls_margin(stalls_variance(totals->profile), totals->ns, totals->samples,
				     50));
	else if (cpus->missed[KPROF_MISS_STALLED] && !(totals->run_flags & KPROF_RUN_STALLS))
		append(&line,
		       "; handlers, masked code and idle time may read up to %.1f times too large, which a newer module avoids",
		       (double)periods / MAX(periods - cpus->missed[KPROF_MISS_STALLED], 1));
	return line;
}

/* Time that is stolen from handlers, masked code or idle CPUs causes no missed period. */
static char *check_stolen(const struct totals *totals)
{
	double stolen = percent(totals->cpus.steal_ns, totals->cpus.active_ns);

	if (stolen <= MANY_MISSED_PERCENT)
		return NULL;
	return xasprintf(
		"the hypervisor took %.1f%% of the CPUs' time, which counts for the code that it interrupted; use a quieter host",
		stolen);
}

static char *check_checkpoint(const struct totals *totals)
{
	if (!(totals->run_flags & RUN_CHECKPOINT))
		return NULL;
	return xstrdup(
		"this is a checkpoint, so it lacks the rest of its recording; that is still running or was cut short, so read it again once the recorder has ended");
}

static char *check_coarse(const struct totals *totals)
{
	if (!totals->coarse)
		return NULL;
	return xasprintf(
		"the module's store is filling up, so %.1f%% of the samples have their function but no instruction; reset more often",
		percent(totals->coarse, totals->samples));
}

static char *check_shrunk(const struct totals *totals)
{
	size_t joined = 0;
	char *line = NULL;

	if (!(totals->run_flags & RUN_SHRUNK))
		return NULL;
	vec_for_each(task, &totals->profile->tasks)
		joined += !!(task->flags & TASK_JOINED);
	if (totals->shortened)
		append(&line,
		       "to bound its size, the rarest stacks, with %.1f%% of the samples, were merged into shorter forms",
		       percent(totals->shortened, totals->samples));
	else
		append(&line, "to bound its size, the runs of each boot were joined");
	if (joined)
		append(&line, ", and the rarest threads were joined by name");
	append(&line, "; every count is kept, and a shorter stretch has all of the detail");
	return line;
}

/* The list of the CPUs that have that flag, or NULL. */
static char *cpus_with(const struct profile *profile, uint32_t flag)
{
	struct cpulist cpus = {};
	bool any = false;

	vec_for_each(run, &profile->runs) {
		vec_for_each(cpu, &run->cpus) {
			if (cpu->flags & flag)
				cpulist_add(&cpus, cpu->cpu);
			any |= cpu->flags & flag;
		}
	}
	return any ? cpulist_format(&cpus) : NULL;
}

static char *check_isolated(const struct totals *totals)
{
	char *cpus = cpus_with(totals->profile, KPROF_CPU_ISOLATED), *line = NULL;

	if (cpus)
		append(&line,
		       "sampling interrupts CPU %s, which isolcpus or nohz_full sets aside; to leave that alone, name the other CPUs with -C when you record or start, or with the module's cpus parameter",
		       cpus);
	free(cpus);
	return line;
}

static char *check_no_memory(const struct totals *totals)
{
	char *cpus = cpus_with(totals->profile, KPROF_CPU_NO_MEMORY), *line = NULL;

	if (cpus)
		append(&line,
		       "CPU %s came online while memory was short, and went unsampled; free some memory, then stop and start again",
		       cpus);
	free(cpus);
	return line;
}

static char *check_unmapped(const struct totals *totals)
{
	const struct profile *profile = totals->profile;
	uint64_t *counts = xcalloc(profile->images.count, sizeof(*counts)), user = 0, unmapped = 0;
	uint32_t commonest = 0;

	vec_for_each(sample, &profile->samples) {
		uint32_t image;

		if (sample->context != KPROF_CONTEXT_USER || !sample->depth)
			continue;
		user += sample->count;
		image = profile->locations.items[profile->frames.items[sample->frames]].image;
		if (profile->images.items[image].kind != IMAGE_UNMAPPED)
			continue;
		unmapped += sample->count;
		counts[image] += sample->count;
		commonest = counts[image] > counts[commonest] ? image : commonest;
	}
	free(counts);
	if (unmapped < FEW_SAMPLES / 5 || percent(unmapped, user) <= MUCH_UNMAPPED_PERCENT)
		return NULL;
	return xasprintf(
		"%.1f%% of the samples in user mode are [unmapped]: %s", percent(unmapped, user),
		*profile->images.items[commonest].note ? profile->images.items[commonest].note :
							 "only 'kprof record' follows mappings");
}

static char *check_stacks(const struct totals *totals)
{
	return wholeness_warning(&totals->stacks, "the busy samples have");
}

static char *check_wait_stacks(const struct totals *totals)
{
	return wholeness_warning(&totals->wait_stacks, "the time off the CPU has");
}

static char *check_pmus(const struct totals *totals)
{
	char *line = NULL;

	if (totals->run_flags & KPROF_RUN_HYBRID)
		append(&line,
		       "the CPUs are of different types, on which an event has a different cost; a raw one may mean something else, so choose one type with -C");
	if (totals->run_flags & KPROF_RUN_NO_GUESTS)
		append(&line,
		       "%sthis PMU does not count in virtual machines, so they have no samples; to see them, use the timer source",
		       line ? "; and " : "");
	return line;
}

static char *check_balance(const struct totals *totals)
{
	const struct cpu_audit *cpus = &totals->cpus;
	uint64_t dropped = sum_causes(cpus->dropped);
	bool narrowed = totals->run_flags & RUN_NARROWED;

	if ((narrowed ? totals->samples <= cpus->recorded : totals->samples == cpus->recorded) &&
	    cpus->taken == cpus->recorded + dropped)
		return NULL;
	return xasprintf("the counts do not add up: %" PRIu64 " taken, %" PRIu64
			 " dropped, %" PRIu64 " recorded, %" PRIu64
			 " in the profile; take it again",
			 cpus->taken, dropped, cpus->recorded, totals->samples);
}

/* Each CPU on its own, since one dead counter among many would vanish in the sum. */
static char *check_silent(const struct totals *totals)
{
	vec_for_each(run, &totals->profile->runs) {
		vec_for_each(cpu, &run->cpus) {
			uint64_t known = cpu->taken + sum_causes(cpu->missed);

			if (cpu->flags & KPROF_CPU_DEAD)
				return xasprintf(
					"the counter of CPU %u died during the run, so its samples stop there; use the timer source",
					cpu->cpu);
			if (cpu->expected > FEW_SAMPLES &&
			    known < cpu->expected - cpu->expected / 5)
				return xasprintf(
					"CPU %u took %" PRIu64 " of %" PRIu64
					" expected samples, and the rest have no known cause; try another source",
					cpu->cpu, cpu->taken, cpu->expected);
		}
	}
	return NULL;
}

static char *check_throttled(const struct totals *totals)
{
	uint64_t times = totals->cpus.missed[KPROF_MISS_THROTTLED];

	if (!times)
		return NULL;
	return xasprintf(
		"the kernel throttled the counter %" PRIu64
		" times, so the busiest code is under-counted; lower the rate, or raise kernel.perf_event_max_sample_rate",
		times);
}

static char *check_irqs_dropped(const struct totals *totals)
{
	if (!totals->cpus.irqs_dropped)
		return NULL;
	return xasprintf(
		"%" PRIu64
		" runs of interrupt handlers were not counted, as a table was full; reset more often, or load the module with a larger store_mb",
		totals->cpus.irqs_dropped);
}

static char *check_work_dropped(const struct totals *totals)
{
	if (!totals->cpus.work_dropped)
		return NULL;
	return xasprintf(
		"%" PRIu64
		" runs of deferred work or IPIs were not counted, as a table was full; load the module with a larger store_mb, or sample fewer CPUs",
		totals->cpus.work_dropped);
}

static char *check_waits_dropped(const struct totals *totals)
{
	uint64_t threads = 0, waits = 0;

	vec_for_each(run, &totals->profile->runs) {
		threads += run->threads_dropped;
		waits += run->waits_dropped;
	}
	if (!threads && !waits)
		return NULL;
	return xasprintf("a table was full, so some time of %" PRIu64 " threads and all of %" PRIu64
			 " waits is in no ledger; load the module with a larger %s",
			 threads, waits, threads ? "max_threads" : "table_kb or store_mb");
}

static char *check_locks_dropped(const struct totals *totals)
{
	uint64_t waits = 0;

	vec_for_each(run, &totals->profile->runs)
		waits += run->locks_dropped;
	if (!waits)
		return NULL;
	return xasprintf(
		"%" PRIu64
		" waits for locks, or fewer, were not counted: they came inside a probe, ended on a CPU that is not sampled, or found a table full; if that is many, load the module with a larger table_kb or max_threads",
		waits);
}

static char *check_latencies_dropped(const struct totals *totals)
{
	if (!totals->cpus.latencies_dropped)
		return NULL;
	return xasprintf(
		"%" PRIu64
		" latencies were not counted, as a table was full; load the module with a larger store_mb",
		totals->cpus.latencies_dropped);
}

static char *check_kernel_features(const struct totals *totals)
{
	char *line = NULL;

	vec_for_each(run, &totals->profile->runs) {
		if (run->flags & KPROF_RUN_LOW_RES)
			append(&line,
			       "that kernel has no high-resolution timers: samples come with its tick, at most %u a second, and work that follows the tick can hide",
			       run->hz);
		if (!(run->flags & KPROF_RUN_IRQS) && run->source != KPROF_SOURCE_PMU)
			append(&line,
			       "%sthat kernel has no tracepoints, so handlers are not timed: their time goes to the code that they interrupted",
			       line ? "; and " : "");
		if (line)
			break;
	}
	return line;
}

static char *check_last_cpu(const struct totals *totals)
{
	vec_for_each(run, &totals->profile->runs) {
		bool any_nmi = false;

		vec_for_each(cpu, &run->cpus)
			any_nmi |=
				cpu->flags & KPROF_CPU_NMI && (cpu->flags & KPROF_CPU_SAMPLING ||
							       !(run->flags & KPROF_RUN_RUNNING));
		if (run->source == KPROF_SOURCE_NMI && run->cpus.count && !any_nmi)
			return xstrdup(
				"no CPU here gets NMIs: the sender, or the last CPU online, is sampled by its timer; bring another online, or change nmi_sender");
	}
	return NULL;
}

static char *check_softirqs(const struct totals *totals)
{
	const struct profile *profile = totals->profile;
	double timed = 0, sampled = 0;

	vec_for_each(run, &profile->runs)
		if (!run->period_ns || run->flags & RUN_NARROWED)
			return NULL;
	vec_for_each(irq, &profile->irqs)
		timed += irq->type == KPROF_IRQ_SOFT ? irq->total_ns : 0;
	vec_for_each(sample, &profile->samples)
		if (sample->context == KPROF_CONTEXT_SOFTIRQ)
			sampled += sample->count * sample_periods(profile, sample) *
				   profile->runs.items[sample->run].period_ns;
	if (totals->samples <= FEW_SAMPLES || sampled > timed / 2 ||
	    percent(timed - sampled, totals->cpus.active_ns) <= MANY_MISSED_PERCENT)
		return NULL;
	return xasprintf(
		"softirqs were timed at %.1f%% but sampled at %.1f%%, so idle time is overstated: ticks are arriving late; in a guest, leave the hypervisor a free core",
		percent(timed, totals->cpus.active_ns), percent(sampled, totals->cpus.active_ns));
}

static char *check_masked(const struct totals *totals)
{
	if (totals->run_flags & KPROF_RUN_NO_LATE)
		return xstrdup(
			"code that ran with interrupts off is not flagged on this architecture; it counts where they came back on, or as missed periods if it outlasted one");
	return masked_warning(totals->profile);
}

static char *check_sender(const struct totals *totals)
{
	return sender_warning(totals->profile);
}

static char *(*const checks[])(const struct totals *totals) = {
	check_checkpoint,      check_dropped,	    check_coarse,	 check_shrunk,
	check_missed,	       check_stolen,	    check_balance,	 check_silent,
	check_no_memory,       check_throttled,	    check_pmus,		 check_irqs_dropped,
	check_work_dropped,    check_waits_dropped, check_locks_dropped, check_latencies_dropped,
	check_kernel_features, check_last_cpu,	    check_softirqs,	 check_masked,
	check_sender,	       check_isolated,	    check_unmapped,	 check_stacks,
	check_wait_stacks,
};

/* Many runs may have the same. */
static void add_recorders_warnings(struct audit *audit, const struct profile *profile)
{
	struct intern seen = {};

	vec_for_each(warning, &audit->warnings)
		intern_string(&seen, *warning);
	vec_for_each(run, &profile->runs) {
		vec_for_each(warning, &run->warnings) {
			size_t known = seen.keys.count;

			if (intern_bytes(&seen, *warning, strlen(*warning)) == known)
				vec_push(&audit->warnings, xstrdup(*warning));
		}
	}
	intern_free(&seen);
}

void audit_profile(struct audit *audit, const struct profile *profile)
{
	struct totals totals = { .profile = profile };

	*audit = (struct audit){};
	add_up(&totals, profile);
	audit->samples = totals.samples;
	audit->ns = totals.ns;
	audit->stacks = totals.stacks;
	audit->wait_stacks = totals.wait_stacks;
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
	add_recorders_warnings(audit, profile);
}

size_t warning_brief_length(const char *warning)
{
	static const char *const ends[] = { "; ", ": ", ", mainly because " };
	size_t length = strlen(warning);

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (strstr(warning, ends[i]))
			length = MIN(length, (size_t)(strstr(warning, ends[i]) - warning));
	return length;
}

void audit_free(struct audit *audit)
{
	free(audit->summary);
	vec_for_each(warning, &audit->warnings)
		free(*warning);
	vec_free(&audit->warnings);
}
