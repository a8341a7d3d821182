// SPDX-License-Identifier: GPL-2.0
/*
 * The module strikes out a stretch when another CPU or the steal clock shows a pause at that time.
 * What is left is judged by chance: pauses fall on all code alike, so those that were seen for what
 * they were say how many of each magnitude to expect at a site.
 */
#include "analysis/latency.h"

#include <math.h>

#include "analysis/late.h"
#include "base/alloc.h"
#include "base/macros.h"

/* A stretch is kept if pauses would give so many with less than this chance. */
#define CHANCE_OF_PAUSES 0.001
#define NR_MAGNITUDES 32

/* One CPU of one run. */
struct pauses {
	double at_least[NR_MAGNITUDES]; /* of each magnitude or more */
	double ns;
	uint64_t longest_stretch_ns; /* of all that was not seen to be a pause */
};

/* One site on such a CPU. */
struct place {
	double all_ns; /* as samples or timings give it, whatever the lengths */
	double long_ns[NR_MAGNITUDES];
};

struct survey {
	struct labels *labels;
	struct intern cpu_keys, place_keys, row_keys;
	VEC(struct pauses) cpus;
	VEC(struct place) places;
	uint64_t *unwitnessed_ns; /* by run: every CPU that ticks stood still for this long */
};

static const char *keep(struct labels *labels, char *text)
{
	const char *kept = intern_string(&labels->strings, text);

	free(text);
	return kept;
}

static const char *site_of(struct labels *labels, const struct latency *latency)
{
	const char *name;

	if (latency->site == NO_INDEX && latency->irq)
		return keep(labels,
			    label_irq(labels, latency->run, latency->type == KPROF_LATENCY_SOFTIRQ,
				      latency->irq - 1));
	if (latency->site == NO_INDEX)
		return intern_string(&labels->strings, latency->thread);
	name = latency->type == KPROF_LATENCY_HARDIRQ ?
		       NULL :
		       section_name(labels->profile, latency->site);
	return keep(labels, name ? xstrdup(name) : location_symbol(labels->profile, latency->site));
}

static struct latency_row row_of(struct labels *labels, const struct latency *latency)
{
	const struct profile *profile = labels->profile;

	return (struct latency_row){
		.host = profile->runs.items[latency->run].host,
		.site = site_of(labels, latency),
		.image =
			latency->site == NO_INDEX ?
				"" :
				profile->images.items[profile->locations.items[latency->site].image]
					.name,
		.worst = latency,
	};
}

static struct pauses *pauses_on(struct survey *survey, const struct latency *latency)
{
	uint32_t index = intern_bytes(&survey->cpu_keys, (uint32_t[]){ latency->run, latency->cpu },
				      2 * sizeof(uint32_t));

	if (index == survey->cpus.count)
		vec_push(&survey->cpus, (struct pauses){});
	return &survey->cpus.items[index];
}

/* With add false, NULL for a site that has no latency. */
static struct place *place_of(struct survey *survey, const struct latency *latency, bool add)
{
	const uintptr_t key[] = { latency->run, latency->cpu, latency->type,
				  (uintptr_t)site_of(survey->labels, latency) };
	uint32_t index = add ? intern_bytes(&survey->place_keys, key, sizeof(key)) :
			       intern_find(&survey->place_keys, key, sizeof(key));

	if (index == survey->places.count)
		vec_push(&survey->places, (struct place){});
	return index == NO_INDEX ? NULL : &survey->places.items[index];
}

static void add_time(struct survey *survey, struct latency where, double ns)
{
	struct place *place = place_of(survey, &where, false);

	if (place)
		place->all_ns += ns;
}

static void survey_time(struct survey *survey)
{
	const struct profile *profile = survey->labels->profile;

	vec_for_each(sample, &profile->samples) {
		const struct run *run = &profile->runs.items[sample->run];
		const struct cpu_audit *cpu =
			sample->kind == KPROF_KIND_LATE ? run_find_cpu(run, sample->cpu) : NULL;

		if (cpu && cpu->source == KPROF_SOURCE_TIMER && sample->depth)
			add_time(survey,
				 (struct latency){ sample->run, sample->cpu, KPROF_LATENCY_IRQS_OFF,
						   .site = profile->frames.items[sample->frames] },
				 (double)sample->count * run->period_ns);
	}
	vec_for_each(stat, &profile->irqs)
		if (stat->type != KPROF_IRQ_THREAD)
			add_time(survey,
				 (struct latency){ stat->run, stat->cpu,
						   stat->type == KPROF_IRQ_HARD ?
							   KPROF_LATENCY_HARDIRQ :
							   KPROF_LATENCY_SOFTIRQ,
						   .irq = stat->irq + 1, .site = stat->handler },
				 stat->total_ns);
	vec_for_each(stat, &profile->work)
		if (stat->handler != NO_INDEX)
			add_time(survey,
				 (struct latency){ stat->run, stat->cpu, KPROF_LATENCY_HARDIRQ,
						   .site = stat->handler },
				 stat->total_ns);
}

static void note_unwitnessed(struct survey *survey, struct latency_table *table,
			     const struct latency *latency)
{
	if (!table->unwitnessed.worst || latency->max_ns > table->unwitnessed.worst->max_ns)
		table->unwitnessed = row_of(survey->labels, latency);
}

static void survey_latency(struct survey *survey, struct latency_table *table,
			   const struct latency *latency)
{
	unsigned int magnitude = latency_magnitude(latency);

	if (latency->type != KPROF_LATENCY_PAUSE) {
		struct pauses *pauses = pauses_on(survey, latency);

		place_of(survey, latency, true)->long_ns[magnitude] += latency->total_ns;
		if (latency->type != KPROF_LATENCY_WAKEUP)
			pauses->longest_stretch_ns =
				MAX(pauses->longest_stretch_ns, latency->max_ns);
	} else if (latency->site == NO_INDEX && !latency->irq) {
		/* One that was timed from a tick may be a magnitude too short. */
		for (unsigned int i = 0; i <= MIN(magnitude + 1, NR_MAGNITUDES - 1); i++)
			pauses_on(survey, latency)->at_least[i] +=
				i <= magnitude || 2 * latency->max_ns >> 2 * i ? latency->count : 0;
		pauses_on(survey, latency)->ns += latency->total_ns;
		table->longest_pause_ns = MAX(table->longest_pause_ns, latency->max_ns);
	} else {
		note_unwitnessed(survey, table, latency);
	}
}

/* The steal clock, or a CPU that ticked on, would have shown a longer pause for what it was. */
static uint64_t longest_unwitnessed_ns(struct survey *survey, uint32_t run)
{
	uint64_t ns = UINT64_MAX;

	vec_for_each(cpu, &survey->labels->profile->runs.items[run].cpus) {
		const struct pauses *pauses =
			pauses_on(survey, &(struct latency){ .run = run, .cpu = cpu->cpu });

		if (cpu->steal_ns)
			return 0;
		if (cpu->source == KPROF_SOURCE_TIMER && cpu->taken)
			ns = MIN(ns, pauses->longest_stretch_ns);
	}
	return ns;
}

/* That of so many pauses in all, at least that many fall at a site with that share of the time. */
static double chance_of_at_least(double count, double all, double share)
{
	double sum = 0;

	if (share <= 0)
		return 0;
	if (all > 1000)
		return erfc((count - 0.5 - all * share) / sqrt(2 * all * share * (1 - share))) / 2;
	for (unsigned int i = count; i <= all; i++)
		sum += exp(lgamma(all + 1) - lgamma(i + 1) - lgamma(all - i + 1) + i * log(share) +
			   (all - i) * log1p(-share));
	return sum;
}

/* The site is taken to have that many samples more than it got. */
static bool pauses_explain(struct survey *survey, const struct latency *latency,
			   unsigned int samples)
{
	const struct run *run = &survey->labels->profile->runs.items[latency->run];
	const struct cpu_audit *cpu = run_find_cpu(run, latency->cpu);
	const struct place *place = place_of(survey, latency, false);
	unsigned int magnitude = latency_magnitude(latency);
	const struct pauses *pauses = pauses_on(survey, latency);
	double long_ns = 0, running_ns, site_ns;

	if (latency->type == KPROF_LATENCY_WAKEUP || !cpu || !pauses->at_least[magnitude])
		return false;
	for (unsigned int i = magnitude; i < NR_MAGNITUDES; i++)
		long_ns += place->long_ns[i];

	/* Their samples may stand for up to two periods more than their bounds. */
	if (latency->type == KPROF_LATENCY_IRQS_OFF)
		long_ns += 2.0 * latency->count * run->period_ns;
	running_ns = fmax(cpu->active_ns - pauses->ns - long_ns, 1);
	site_ns = fmax(place->all_ns - long_ns, 0) + (double)samples * run->period_ns;
	return chance_of_at_least(latency->count, latency->count + pauses->at_least[magnitude],
				  fmin(site_ns / running_ns, 0.9)) >= CHANCE_OF_PAUSES;
}

/* Pauses also fall in the many sections that are too brief to have been sampled. */
static bool may_be_pause(struct survey *survey, const struct latency *latency)
{
	const struct run *run = &survey->labels->profile->runs.items[latency->run];

	return latency->type == KPROF_LATENCY_IRQS_OFF && latency->max_ns / 2 > run->period_ns &&
	       latency->max_ns - latency->max_ns / 4 <= survey->unwitnessed_ns[latency->run] &&
	       pauses_explain(survey, latency, 1);
}

/* Each bound misses the start of its section, and most short sections have no tick at all. */
static uint64_t take_untimed(struct place *place)
{
	double ns = place->all_ns;

	for (unsigned int i = 0; i < NR_MAGNITUDES; i++)
		ns -= place->long_ns[i];
	place->all_ns = 0;
	return fmin(fmax(ns, 0), 0x1p62);
}

static void add_to_row(struct survey *survey, struct latency_table *table,
		       const struct latency *latency)
{
	struct latency_row new = row_of(survey->labels, latency), *row;
	const uintptr_t key[] = { (uintptr_t) new.host, latency->cpu, latency->type,
				  (uintptr_t) new.site, (uintptr_t) new.image };
	uint32_t index = intern_bytes(&survey->row_keys, key, sizeof(key));

	if (index == table->rows.count)
		vec_push(&table->rows, new);
	row = &table->rows.items[index];
	row->count += latency->count;
	row->total_ns += latency->total_ns;
	if (latency->max_ns > row->worst->max_ns)
		row->worst = latency;
	if (latency->type == KPROF_LATENCY_IRQS_OFF)
		row->total_ns += take_untimed(place_of(survey, latency, false));
}

static int compare_rows(const void *left, const void *right)
{
	const struct latency_row *a = left, *b = right;

	return COMPARE(b->worst->max_ns, a->worst->max_ns) ?: COMPARE(a->worst, b->worst);
}

void latency_table_build(struct latency_table *table, struct labels *labels)
{
	const struct profile *profile = labels->profile;
	VEC(const struct latency *) kept = {};
	struct survey survey = { .labels = labels };

	*table = (struct latency_table){};
	vec_for_each(latency, &profile->latencies)
		survey_latency(&survey, table, latency);
	survey_time(&survey);
	survey.unwitnessed_ns = xcalloc(profile->runs.count, sizeof(*survey.unwitnessed_ns));
	for (uint32_t run = 0; run < profile->runs.count; run++)
		survey.unwitnessed_ns[run] = longest_unwitnessed_ns(&survey, run);
	vec_for_each(latency, &profile->latencies) {
		if (latency->type == KPROF_LATENCY_PAUSE)
			continue;
		if (pauses_explain(&survey, latency, 0)) {
			table->put_down_to_pauses += latency->count;
		} else if (may_be_pause(&survey, latency)) {
			table->put_down_to_pauses += latency->count;
			note_unwitnessed(&survey, table, latency);
		} else {
			vec_push(&kept, latency);
		}
	}
	vec_for_each(latency, &kept)
		add_to_row(&survey, table, *latency);
	vec_sort(&table->rows, compare_rows);
	vec_free(&kept);
	free(survey.unwitnessed_ns);
	vec_free(&survey.cpus);
	vec_free(&survey.places);
	intern_free(&survey.cpu_keys);
	intern_free(&survey.place_keys);
	intern_free(&survey.row_keys);
}

void latency_table_free(struct latency_table *table)
{
	vec_free(&table->rows);
}
