// SPDX-License-Identifier: GPL-2.0
/* Appends the tables of one profile to those of another, and moves their indices to match. */
#include "profile/merge.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/macros.h"

/* Where each table of the appended profile starts. */
struct bases {
	uint32_t run, image, function, location, line, task, frame;
};

static uint32_t moved(uint32_t index, uint32_t base)
{
	return index == NO_INDEX ? NO_INDEX : index + base;
}

static struct named_address copy_address(struct profile *to, const struct named_address *from)
{
	return (struct named_address){ profile_string(to, from->name), from->address };
}

static void append_run(struct profile *to, const struct run *from)
{
	struct run run = *from;

	run.host = profile_string(to, from->host);
	run.release = profile_string(to, from->release);
	run.arch = profile_string(to, from->arch);
	memset(&run.cpus, 0, sizeof(run.cpus));
	memset(&run.timeline, 0, sizeof(run.timeline));
	memset(&run.anchors, 0, sizeof(run.anchors));
	memset(&run.warnings, 0, sizeof(run.warnings));
	vec_for_each(audit, &from->cpus)
		vec_push(&run.cpus, *audit);
	vec_for_each(cell, &from->timeline)
		vec_push(&run.timeline, *cell);
	vec_for_each(anchor, &from->anchors)
		vec_push(&run.anchors, copy_address(to, anchor));
	vec_for_each(warning, &from->warnings)
		vec_push(&run.warnings, profile_string(to, *warning));
	vec_push(&to->runs, run);
}

static void append_image(struct profile *to, const struct image *from, const struct bases *bases)
{
	struct image image = *from;

	image.run += bases->run;
	image.name = profile_string(to, from->name);
	image.path = profile_string(to, from->path);
	image.note = profile_string(to, from->note);
	image.build_id = profile_string(to, from->build_id);
	memset(&image.sections, 0, sizeof(image.sections));
	vec_for_each(section, &from->sections)
		vec_push(&image.sections, copy_address(to, section));
	vec_push(&to->images, image);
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

static void append_samples(struct profile *profile, sample_list *to, const sample_list *from,
			   const struct bases *bases)
{
	vec_for_each(each, from) {
		struct sample sample = *each;

		sample.run += bases->run;
		sample.frames += bases->frame;
		sample.task = moved(each->task, bases->task);
		sample.syscall = profile_string(profile, each->syscall);
		vec_push(to, sample);
	}
}

static void append_counts(struct profile *to, const struct profile *from, const struct bases *bases)
{
	vec_for_each(each, &from->tasks) {
		struct task task = *each;

		task.run += bases->run;
		task.process = profile_string(to, each->process);
		task.thread = profile_string(to, each->thread);
		vec_push(&to->tasks, task);
	}
	vec_for_each(frame, &from->frames)
		vec_push(&to->frames, *frame + bases->location);
	append_samples(to, &to->samples, &from->samples, bases);
	append_samples(to, &to->waits, &from->waits, bases);
	vec_for_each(each, &from->irqs) {
		struct irq_stat irq = *each;

		irq.run += bases->run;
		irq.handler = moved(each->handler, bases->location);
		irq.name = profile_string(to, each->name);
		vec_push(&to->irqs, irq);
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
	};

	vec_for_each(run, &from->runs)
		append_run(to, run);
	vec_for_each(image, &from->images)
		append_image(to, image, &bases);
	append_code(to, from, &bases);
	append_counts(to, from, &bases);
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

static int compare_runs(const void *left, const void *right)
{
	const struct run *a = *(const struct run *const *)left;
	const struct run *b = *(const struct run *const *)right;

	return COMPARE(a->unix_ns, b->unix_ns) ?: memcmp(a->id, b->id, sizeof(a->id));
}

/* The first run of from that to has too, or NULL. Only from is sorted, as to grows by the file. */
static const struct run *find_repeated_run(const struct profile *to, const struct profile *from)
{
	const struct run **sorted = xcalloc(from->runs.count, sizeof(*sorted)), *first = NULL;

	for (size_t i = 0; i < from->runs.count; i++)
		sorted[i] = &from->runs.items[i];
	qsort(sorted, from->runs.count, sizeof(*sorted), compare_runs);
	vec_for_each(run, &to->runs) {
		const struct run *wanted = run;
		const struct run **found =
			bsearch(&wanted, sorted, from->runs.count, sizeof(*sorted), compare_runs);

		if (found && (!first || *found < first))
			first = *found;
	}
	free(sorted);
	return first;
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
