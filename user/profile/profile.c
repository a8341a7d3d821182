// SPDX-License-Identifier: GPL-2.0
/* Creates and frees the in-memory profile, and names its enums. */
#include "profile/profile.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/macros.h"

void profile_init(struct profile *profile, const char *origin)
{
	*profile = (struct profile){ .step = 1 };
	profile->origin = profile_string(profile, origin);
}

void profile_free(struct profile *profile)
{
	vec_for_each(run, &profile->runs) {
		vec_free(&run->cpus);
		vec_free(&run->timeline);
		vec_free(&run->anchors);
		vec_free(&run->warnings);
	}
	vec_for_each(image, &profile->images)
		vec_free(&image->sections);
	vec_free(&profile->runs);
	vec_free(&profile->images);
	vec_free(&profile->functions);
	vec_free(&profile->locations);
	vec_free(&profile->lines);
	vec_free(&profile->tasks);
	vec_free(&profile->frames);
	vec_free(&profile->samples);
	vec_free(&profile->irqs);
	vec_free(&profile->waits);
	vec_free(&profile->raw_waits);
	vec_free(&profile->raw_samples);
	vec_free(&profile->raw_tasks);
	intern_free(&profile->strings);
}

const char *profile_string(struct profile *profile, const char *string)
{
	return intern_string(&profile->strings, string);
}

uint32_t profile_add_run(struct profile *profile)
{
	const char *empty = profile_string(profile, "");
	struct run run = { .host = empty, .release = empty, .arch = empty };

	return vec_push(&profile->runs, run);
}

uint32_t profile_add_image(struct profile *profile, uint32_t run, enum image_kind kind,
			   const char *name)
{
	struct image image = {
		.kind = kind,
		.run = run,
		.name = profile_string(profile, name),
		.path = profile_string(profile, ""),
		.note = profile_string(profile, ""),
		.build_id = profile_string(profile, ""),
	};

	return vec_push(&profile->images, image);
}

void profile_add_kernel(struct profile *profile, uint32_t run, uint32_t *kernel, uint32_t *unknown)
{
	*kernel = profile_add_image(profile, run, IMAGE_KERNEL, "vmlinux");
	*unknown = profile_add_image(profile, run, IMAGE_UNKNOWN, "unknown");
	profile->images.items[*kernel].flags = KPROF_IMAGE_LOADED;
}

uint32_t profile_kernel(const struct profile *profile, uint32_t run)
{
	vec_for_each(image, &profile->images)
		if (image->kind == IMAGE_KERNEL && image->run == run)
			return image - profile->images.items;
	return NO_INDEX;
}

bool profile_has_hosts(const struct profile *profile)
{
	vec_for_each(run, &profile->runs)
		if (run->host != profile->runs.items[0].host)
			return true;
	return false;
}

void cpu_audit_add(struct cpu_audit *to, const struct cpu_audit *from)
{
	to->active_ns += from->active_ns;
	to->expected += from->expected;
	to->taken += from->taken;
	to->recorded += from->recorded;
	to->irqs_dropped += from->irqs_dropped;
	to->irqs_untraced += from->irqs_untraced;
	to->steal_ns += from->steal_ns;
	to->paused += from->paused;
	to->stall_squares += from->stall_squares;
	to->exact_busy += from->exact_busy;
	for (int i = 0; i < KPROF_MAX_CAUSES; i++) {
		to->dropped[i] += from->dropped[i];
		to->missed[i] += from->missed[i];
	}
}

void irq_stat_add(struct irq_stat *to, const struct irq_stat *from)
{
	to->count += from->count;
	to->estimated += from->estimated;
	to->total_ns += from->total_ns;
	to->max_ns = MAX(to->max_ns, from->max_ns);
	for (int i = 0; i < KPROF_IRQ_BUCKETS; i++)
		to->buckets[i] += from->buckets[i];
}

uint64_t sum_causes(const uint64_t *counts)
{
	uint64_t sum = 0;

	for (int i = 0; i < KPROF_MAX_CAUSES; i++)
		sum += counts[i];
	return sum;
}

static int compare_cpu(const void *cpu, const void *audit)
{
	return COMPARE(*(const uint32_t *)cpu, ((const struct cpu_audit *)audit)->cpu);
}

const struct cpu_audit *run_find_cpu(const struct run *run, uint32_t cpu)
{
	if (!run->cpus.count)
		return NULL;
	return bsearch(&cpu, run->cpus.items, run->cpus.count, sizeof(*run->cpus.items),
		       compare_cpu);
}

char *location_symbol(const struct profile *profile, uint32_t index)
{
	const struct location *location = &profile->locations.items[index];
	const struct image *image = &profile->images.items[location->image];

	if (location->function != NO_INDEX)
		return xstrdup(profile->functions.items[location->function].name);
	if (image->kind == IMAGE_MODULE)
		return xasprintf("unknown+%#" PRIx64, location->address - image->start);
	return xstrdup("unknown");
}

char *location_label(const struct profile *profile, uint32_t index)
{
	const struct image *image = &profile->images.items[profile->locations.items[index].image];
	char *symbol = location_symbol(profile, index), *label;

	if (image->kind != IMAGE_MODULE)
		return symbol;
	label = xasprintf("%s:%s", image->name, symbol);
	free(symbol);
	return label;
}

const char *run_event_name(const struct run *run, char buffer[EVENT_NAME_SIZE])
{
	static const char *const names[] = KPROF_EVENT_NAMES;

	snprintf(buffer, EVENT_NAME_SIZE, "r%" PRIx64, run->raw_event);
	return run->event == KPROF_EVENT_RAW ? buffer : names[run->event];
}

char *run_describe_source(const struct run *run)
{
	char name[EVENT_NAME_SIZE];

	if (run->source != KPROF_SOURCE_PMU)
		return xasprintf("%s at %u Hz", source_name(run->source), run->hz);
	return xasprintf("pmu every %" PRIu64 " %s%s", run->event_period,
			 run->event == KPROF_EVENT_RAW ? "of event " : "",
			 run_event_name(run, name));
}

const char *stand_in_name(enum stand_in stand_in)
{
	static const char *const names[] = { "[unknown]", "[user]", "[guest]" };

	_Static_assert(ARRAY_SIZE(names) == NR_STAND_INS, "a stand-in has no name");
	return names[stand_in];
}

const char *wait_name(enum wait_state state)
{
	static const char *const names[] = { "",      "running",	 "stalled", "runnable",
					     "sleep", "uninterruptible", "io" };

	_Static_assert(ARRAY_SIZE(names) == NR_WAIT_STATES, "a state has no name");
	return names[state];
}

const char *kind_name(enum kprof_kind kind)
{
	static const char *const names[] = { "exact", "charged", "late" };

	_Static_assert(ARRAY_SIZE(names) == KPROF_NR_KINDS, "a kind has no name");
	return names[kind];
}

const char *irq_type_name(enum kprof_irq_type type)
{
	static const char *const names[] = { "hardirq", "softirq", "thread" };

	_Static_assert(ARRAY_SIZE(names) == KPROF_NR_IRQ_TYPES, "a type has no name");
	return names[type];
}

const char *source_name(enum kprof_source source)
{
	static const char *const names[] = KPROF_SOURCE_NAMES;

	_Static_assert(ARRAY_SIZE(names) == KPROF_NR_SOURCES, "a source has no name");
	return names[source];
}

const char *context_name(enum kprof_context context)
{
	static const char *const names[] = {
		[KPROF_CONTEXT_USER] = "user",	     [KPROF_CONTEXT_KERNEL] = "kernel",
		[KPROF_CONTEXT_SOFTIRQ] = "softirq", [KPROF_CONTEXT_HARDIRQ] = "hardirq",
		[KPROF_CONTEXT_IDLE] = "idle",
	};

	_Static_assert(ARRAY_SIZE(names) == KPROF_NR_CONTEXTS, "a context has no name");
	return names[context];
}
