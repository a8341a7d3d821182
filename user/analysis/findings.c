// SPDX-License-Identifier: GPL-2.0
/* Each kind of finding is one function, with a threshold that a healthy load stays well under. */
#include "analysis/findings.h"

#include <inttypes.h>
#include <stdarg.h>

#include "analysis/cpu_load.h"
#include "analysis/irqs.h"
#include "analysis/latency.h"
#include "analysis/overhead.h"
#include "base/alloc.h"
#include "base/text.h"
#include "profile/lengths.h"

#define STORM_A_SECOND 100000
#define STORM_PERCENT 50 /* of a CPU, at a tenth of that rate or more */
#define ONE_CPU_PERCENT 30 /* in handlers and softirqs */
#define LOCK_PERCENT 5 /* of one CPU's time, or one thread's */
#define LONG_SECTION_NS 10000000
#define THROTTLED_PERCENT 5
#define STOLEN_PERCENT 5
#define MOST_OF_A_KIND 3

struct search {
	struct findings *findings;
	struct labels *labels;
	const struct profile *profile;
	struct cpu_loads loads;
	struct irq_table irqs;
	double ns; /* of all the runs */
};

static void PRINTF_LIKE(4, 5)
	add(struct search *search, const char *kind, const char *next, const char *format, ...)
{
	size_t alike = 0;
	va_list args;

	vec_for_each(finding, &search->findings->all)
		alike += !strcmp(finding->kind, kind);
	va_start(args, format);
	if (alike < MOST_OF_A_KIND)
		vec_push(&search->findings->all,
			 (struct finding){ kind, xvasprintf(format, args), next });
	va_end(args);
}

/* The share of the CPU that a handler and its threads took. Sets *busiest to the one that took most. */
static double percent_with_threads(const struct irq_table *irqs, const struct irq_row *hard,
				   const struct irq_row **busiest)
{
	double sum = hard->percent;

	*busiest = hard;
	vec_for_each(row, &irqs->rows) {
		if (row->stat.type != KPROF_IRQ_THREAD || row->stat.irq != hard->stat.irq ||
		    row->stat.cpu != hard->stat.cpu || strcmp(row->host, hard->host) ||
		    strcmp(row->stat.name, hard->stat.name))
			continue;
		sum += row->percent;
		if (row->percent > (*busiest)->percent)
			*busiest = row;
	}
	return sum;
}

static void find_storms(struct search *search)
{
	vec_for_each(row, &search->irqs.rows) {
		const struct irq_row *busiest;
		double rate = row->stat.total_ns ?
				      row->stat.count * row->percent * 1e7 / row->stat.total_ns :
				      0;
		double share;

		if (row->stat.type != KPROF_IRQ_HARD || rate < STORM_A_SECOND / 10)
			continue;
		share = percent_with_threads(&search->irqs, row, &busiest);
		if (rate >= STORM_A_SECOND || share >= STORM_PERCENT)
			add(search, "irq_storm", "irq",
			    "IRQ %u (%s) came %.0f times a second on CPU %u, and its %s %s took %.1f%% of that CPU",
			    row->stat.irq, row->stat.name, rate, row->stat.cpu,
			    busiest == row ? "handler" : "threaded handler", busiest->handler,
			    share);
	}
}

static void find_lone_irqs(struct search *search)
{
	const struct cpu_load *idlest = cpu_loads_idlest(&search->loads);
	struct intern told = {};

	vec_for_each(row, &search->irqs.rows) {
		const struct cpu_load *cpu = cpu_load_of(&search->loads, row->stat.cpu);
		size_t known = told.keys.count;

		if (!row->alone || !cpu || cpu == idlest ||
		    cpu_load_interrupts(cpu) < ONE_CPU_PERCENT ||
		    cpu_load_busy(idlest) > 100 - SPARE_PERCENT ||
		    intern_bytes(&told, &cpu->cpu, sizeof(cpu->cpu)) < known)
			continue;
		add(search, "irq_on_one_cpu", "report --by cpu,context,irq",
		    "IRQ %u (%s) runs on CPU %u alone, where handlers and softirqs took %.1f%% of the time, while CPU %u was %.1f%% idle",
		    row->stat.irq, row->stat.name, cpu->cpu, cpu_load_interrupts(cpu), idlest->cpu,
		    100 - cpu_load_busy(idlest));
	}
	intern_free(&told);
}

/* Sums by a text. */
struct sum {
	const char *text;
	double ns;
	uint64_t count;
	const struct sample *largest;
};

struct sums {
	struct intern texts;
	VEC(struct sum) all;
};

static void add_to(struct sums *sums, const char *text, const struct sample *entry, double ns,
		   uint64_t count)
{
	uint32_t index = intern_bytes(&sums->texts, text, strlen(text));
	struct sum *sum;

	if (index == sums->all.count)
		vec_push(&sums->all, (struct sum){ .text = sums->texts.keys.items[index].bytes,
						   .largest = entry });
	sum = &sums->all.items[index];
	sum->ns += ns;
	sum->count += count;
	sum->largest = entry->count > sum->largest->count ? entry : sum->largest;
}

static int largest_first(const void *left, const void *right)
{
	return COMPARE(((const struct sum *)right)->ns, ((const struct sum *)left)->ns);
}

static void free_sums(struct sums *sums)
{
	intern_free(&sums->texts);
	vec_free(&sums->all);
}

static const char *text_of(struct search *search, enum key key, const struct sample *entry)
{
	return label_value(search->labels, key, label_sample(search->labels, key, entry)).text;
}

static void find_timed_locks(struct search *search)
{
	struct sums sums = {};

	vec_for_each(wait, &search->profile->locks)
		add_to(&sums, text_of(search, KEY_CLASS, wait), wait, wait->count,
		       lengths_of(search->profile, wait)->count);
	vec_sort(&sums.all, largest_first);
	vec_for_each(sum, &sums.all)
		if (percent(sum->ns, search->ns) >= LOCK_PERCENT)
			add(search, "lock", "locks",
			    "The %s %s was waited for %" PRIu64
			    " times, for %.3f s in each second; its holder was %s",
			    text_of(search, KEY_TYPE, sum->largest), sum->text, sum->count,
			    sum->ns / search->ns, text_of(search, KEY_HOLDER, sum->largest));
	free_sums(&sums);
}

static void find_spinning(struct search *search)
{
	struct overheads overheads = { .labels = search->labels };
	struct sums sums = {};

	vec_for_each(sample, &search->profile->samples) {
		char *what;

		if (overhead_of(&overheads, sample, &what) == CAUSE_LOCK)
			add_to(&sums, what, sample, sample_ns(search->profile, sample),
			       sample->count);
		free(what);
	}
	vec_sort(&sums.all, largest_first);
	vec_for_each(sum, &sums.all)
		if (percent(sum->ns, search->ns) >= LOCK_PERCENT)
			add(search, "lock", "report --bottom-up",
			    "CPUs spun on %s for %.3f s in each second, by %" PRIu64 " samples",
			    sum->text, sum->ns / search->ns, sum->count);
	free_sums(&sums);
	overheads_free(&overheads);
}

static void find_long_sections(struct search *search)
{
	struct latency_table table;

	latency_table_build(&table, search->labels);
	vec_for_each(row, &table.rows) {
		const struct latency *worst = row->worst;

		if (worst->max_ns >= LONG_SECTION_NS && worst->type <= KPROF_LATENCY_HARDIRQ)
			add(search, "irqs_off", "latency",
			    "Interrupts were off on CPU %u for %s%.1f ms, in %s%s, at %.2f s",
			    worst->cpu, worst->type == KPROF_LATENCY_IRQS_OFF ? "at least " : "",
			    worst->max_ns / 1e6,
			    worst->type == KPROF_LATENCY_HARDIRQ ? "the handler " : "", row->site,
			    worst->at_ns / 1e9);
	}
	latency_table_free(&table);
}

/* Its threads are all held together, so the one that was held longest gives the time. */
static void find_throttling(struct search *search)
{
	double *of_task = xcalloc(search->profile->tasks.count, sizeof(*of_task));
	struct sums sums = {};

	vec_for_each(wait, &search->profile->waits) {
		if (!(wait->flags & SAMPLE_THROTTLED))
			continue;
		of_task[wait->task] += wait->count;
		add_to(&sums, search->profile->tasks.items[wait->task].cgroup, wait, 0, 0);
	}
	vec_for_each(sum, &sums.all)
		vec_for_each(task, &search->profile->tasks)
			if (!strcmp(task->cgroup, sum->text))
				sum->ns =
					MAX(sum->ns, of_task[task - search->profile->tasks.items]);
	vec_sort(&sums.all, largest_first);
	vec_for_each(sum, &sums.all)
		if (percent(sum->ns, search->ns) >= THROTTLED_PERCENT)
			add(search, "throttled", "wall --by cgroup",
			    "The cgroup %s had used up its CPU quota, and held a thread back for %.1f%% of the time",
			    sum->text, percent(sum->ns, search->ns));
	free_sums(&sums);
	free(of_task);
}

static void find_stolen_time(struct search *search)
{
	double steal = 0, stalled = 0, active = 0;

	vec_for_each(run, &search->profile->runs) {
		vec_for_each(cpu, &run->cpus) {
			steal += cpu->steal_ns;
			stalled += (double)cpu->missed[KPROF_MISS_STALLED] * run->period_ns;
			active += cpu->active_ns;
		}
	}
	if (percent(steal, active) >= STOLEN_PERCENT)
		add(search, "stolen", "status",
		    "The kernel counts %.1f%% of the CPUs' time as stolen by the hypervisor",
		    percent(steal, active));
	else if (percent(stalled, active) >= STOLEN_PERCENT)
		add(search, "stolen", "status",
		    "The CPUs were stopped for %.1f%% of the time, as by a hypervisor or firmware",
		    percent(stalled, active));
}

/* NULL if there is nothing to add. */
static char *advise(const struct profile *profile)
{
	static const struct {
		uint32_t flag;
		const char *advice;
	} flags[] = {
		{ KPROF_RUN_WORK, "--work for owners and IPIs" },
		{ KPROF_RUN_LOCKS, "--locks for locks" },
		{ KPROF_RUN_WALL, "--wall for waiting and throttling" },
	};
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (!profile_all_have(profile, flags[i].flag))
			append(&text, "%s%s", text ? ", " : "record with ", flags[i].advice);
	return text;
}

void findings_build(struct findings *findings, struct labels *labels)
{
	struct search search = { findings, labels, labels->profile, {}, {}, 0 };

	*findings = (struct findings){ .more = advise(search.profile) };
	vec_for_each(run, &search.profile->runs)
		search.ns += run->duration_ns;
	cpu_loads_build(&search.loads, search.profile);
	irq_table_build(&search.irqs, search.profile, TIMINGS_IRQS);
	findings->limit = describe_limit(&search.loads, labels);
	find_storms(&search);
	find_lone_irqs(&search);
	if (profile_all_have(search.profile, KPROF_RUN_LOCKS))
		find_timed_locks(&search);
	else
		find_spinning(&search);
	find_long_sections(&search);
	find_throttling(&search);
	find_stolen_time(&search);
	irq_table_free(&search.irqs);
	vec_free(&search.loads.all);
}

void findings_free(struct findings *findings)
{
	vec_for_each(finding, &findings->all)
		free(finding->text);
	vec_free(&findings->all);
	free(findings->limit);
	free(findings->more);
}
