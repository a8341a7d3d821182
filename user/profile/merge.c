// SPDX-License-Identifier: GPL-2.0
/* Appends the tables of one profile to those of another, and moves their indices to match. */
#include "profile/merge.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/macros.h"
#include "profile/lengths.h"

/* Where each table of the appended profile starts. */
struct bases {
	uint32_t run, image, function, location, line, task, frame, link, lengths;
};

static uint32_t moved(uint32_t index, uint32_t base)
{
	return index == NO_INDEX ? NO_INDEX : index + base;
}

static void append_code(struct profile *to, const struct profile *from, const struct bases *bases)
{
	vec_for_each(each, &from->functions) {
		struct function function = *each;

		function.image += bases->image;
		function.name = profile_string(to, each->name);
		vec_push(&to->functions, function);
	}
	vec_for_each(each, &from->lines) {
		struct source_line line = *each;

		line.function = profile_string(to, each->function);
		line.file = profile_string(to, each->file);
		vec_push(&to->lines, line);
	}
	vec_for_each(each, &from->locations) {
		struct location location = *each;

		location.image += bases->image;
		location.function = moved(each->function, bases->function);
		location.lines += bases->line;
		vec_push(&to->locations, location);
	}
}

static void append_samples(struct profile *profile, struct series *to, const struct series *from,
			   const struct bases *bases)
{
	vec_for_each(each, from) {
		struct sample sample = *each;

		sample.run += bases->run;
		sample.frames += bases->frame;
		sample.task = moved(each->task, bases->task);
		sample.callback += each->callback ? bases->location : 0;
		sample.link += each->link ? bases->link : 0;
		sample.lengths += each->lengths ? bases->lengths : 0;
		sample.syscall = profile_string(profile, each->syscall);
		vec_push(to, sample);
	}
}

static void append_links(struct profile *to, const struct profile *from, const struct bases *bases)
{
	vec_for_each(each, &from->links) {
		struct link link = *each;

		link.run += bases->run;
		link.number += link.party == KPROF_PARTY_TIMER ? bases->location : 0;
		link.lock_name = profile_string(to, each->lock_name);
		link.thread = profile_string(to, each->thread);
		vec_push(&to->links, link);
	}
	vec_for_each(each, &from->lengths) {
		struct lengths copy = {};

		lengths_add(&copy, each);
		vec_push(&to->lengths, copy);
	}
}

static void append_counts(struct profile *to, const struct profile *from, const struct bases *bases)
{
	vec_for_each(each, &from->tasks) {
		struct task task = *each;

		task.run += bases->run;
		task.process = profile_string(to, each->process);
		task.thread = profile_string(to, each->thread);
		task.cgroup = profile_string(to, each->cgroup);
		vec_push(&to->tasks, task);
	}
	vec_for_each(frame, &from->frames)
		vec_push(&to->frames, *frame + bases->location);
	vec_for_each(each, &from->offsets)
		vec_push(&to->offsets, (struct offset_count){ each->entry + to->samples.count,
							      each->offset, each->count });
	for (enum series_id id = 0; id < NR_SERIES; id++)
		append_samples(to, &to->series[id], &from->series[id], bases);
}

static void append_timings(struct profile *to, const struct profile *from,
			   const struct bases *bases)
{
	for (enum timings_id id = 0; id < NR_TIMINGS; id++) {
		vec_for_each(each, &from->timings[id]) {
			struct irq_stat stat = *each;

			stat.run += bases->run;
			stat.handler = moved(each->handler, bases->location);
			stat.name = profile_string(to, each->name);
			vec_push(&to->timings[id], stat);
		}
	}
	vec_for_each(each, &from->senders) {
		struct ipi_sender sender = *each;

		sender.run += bases->run;
		sender.callback = moved(each->callback, bases->location);
		sender.serving = moved(each->serving, bases->location);
		sender.name = profile_string(to, each->name);
		vec_push(&to->senders, sender);
	}
	vec_for_each(each, &from->latencies) {
		struct latency latency = *each;

		latency.run += bases->run;
		latency.site = moved(each->site, bases->location);
		latency.frames += bases->frame;
		latency.thread = profile_string(to, each->thread);
		vec_push(&to->latencies, latency);
	}
	vec_for_each(each, &from->counters)
		vec_push(&to->counters,
			 (struct counter){ each->run + bases->run, each->type,
					   profile_string(to, each->device), each->count });
}

/* Before the rows are appended. */
static void append_runs(struct profile *to, const struct profile *from)
{
	const uint32_t bases[NR_GAIN_TABLES] = {
		[GAINS_SAMPLES] = to->samples.count,	 [GAINS_WAITS] = to->waits.count,
		[GAINS_LOCKS] = to->locks.count,	 [GAINS_IRQS] = to->irqs.count,
		[GAINS_WORK] = to->work.count,		 [GAINS_SENDERS] = to->senders.count,
		[GAINS_LATENCIES] = to->latencies.count, [GAINS_COUNTERS] = to->counters.count,
		[GAINS_OFFSETS] = to->offsets.count,
	};

	vec_for_each(each, &from->runs) {
		struct run run = profile_copy_run(to, each);

		vec_for_each(slice, &run.slices)
			vec_for_each(gain, &slice->gains)
				gain->row += bases[gain->table];
		vec_push(&to->runs, run);
	}
}

void profile_append(struct profile *to, const struct profile *from)
{
	const struct bases bases = {
		.run = to->runs.count,
		.image = to->images.count,
		.function = to->functions.count,
		.location = to->locations.count,
		.line = to->lines.count,
		.task = to->tasks.count,
		.frame = to->frames.count,
		.link = to->links.count,
		.lengths = to->lengths.count,
	};

	append_runs(to, from);
	vec_for_each(each, &from->images) {
		struct image image = profile_copy_image(to, each);

		image.run += bases.run;
		vec_push(&to->images, image);
	}
	append_code(to, from, &bases);
	append_links(to, from, &bases);
	append_counts(to, from, &bases);
	append_timings(to, from, &bases);
}

/* What a sample stands for. The caller frees it. */
static char *run_unit(const struct run *run)
{
	char name[EVENT_NAME_SIZE];

	if (run->source != KPROF_SOURCE_PMU)
		return xstrdup("time");
	return xasprintf("%s%s", run->event == KPROF_EVENT_RAW ? "event " : "",
			 run_event_name(run, name));
}

struct error *profile_check_units(const struct profile *a, const struct profile *b)
{
	struct error *err = NULL;
	char *first;

	if (!a->runs.count)
		return NULL;
	first = run_unit(&a->runs.items[0]);
	vec_for_each(run, &b->runs) {
		char *unit = run_unit(run);

		if (!err && strcmp(unit, first))
			err = error_new(
				"%s counts %s, but what comes before it counts %s; give profiles that count the same thing",
				b->origin, unit, first);
		free(unit);
	}
	free(first);
	return err;
}

struct run_id run_id_of(const struct run *run)
{
	struct run_id id = { .unix_ns = run->unix_ns };

	memcpy(id.id, run->id, sizeof(id.id));
	return id;
}

/* Only from is hashed, as to grows by the file. */
static const struct run *find_repeated_run(const struct profile *to, const struct profile *from)
{
	const struct run *repeated = NULL;
	struct intern ids = {};
	struct run_id id;

	vec_for_each(run, &from->runs) {
		id = run_id_of(run);
		intern_bytes(&ids, &id, sizeof(id));
		vec_for_each(part, &run->parts)
			intern_bytes(&ids, part, sizeof(*part));
	}
	vec_for_each(run, &to->runs) {
		bool found;

		id = run_id_of(run);
		found = intern_find(&ids, &id, sizeof(id)) != NO_INDEX;
		vec_for_each(part, &run->parts)
			found |= intern_find(&ids, part, sizeof(*part)) != NO_INDEX;
		if (found && !repeated)
			repeated = run;
	}
	intern_free(&ids);
	return repeated;
}

struct error *profile_merge(struct profile *to, const struct profile *from)
{
	const struct run *run;
	struct error *err;

	if (from->format == FORMAT_CLASSIC)
		return error_new(
			"%s is a classic profile, which has no rate, CPUs or names; give saved profiles or dumps of /dev/kprof",
			from->origin);
	err = profile_check_units(to, from);
	if (err)
		return err;
	run = find_repeated_run(to, from);
	if (run)
		return error_new(
			"%s has a run of %s that an earlier file has too, so its samples would count twice; give only the later copy",
			from->origin, *run->host ? run->host : "a nameless host");
	profile_append(to, from);
	return NULL;
}
