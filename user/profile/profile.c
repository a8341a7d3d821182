// SPDX-License-Identifier: GPL-2.0
/* Creates and frees the in-memory profile, and names its enums. */
#include "profile/profile.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/macros.h"
#include "base/text.h"

void profile_init(struct profile *profile, const char *origin)
{
	*profile = (struct profile){ .step = 1,
				     .waits.unit = UNIT_NANOSECONDS,
				     .locks.unit = UNIT_NANOSECONDS };
	profile->origin = profile_string(profile, origin);
}

void slices_free(struct run *run)
{
	vec_for_each(slice, &run->slices)
		vec_free(&slice->gains);
	vec_free(&run->slices);
}

void slices_append(struct run *run, const struct run *other, uint64_t offset_ns)
{
	vec_for_each(each, &other->slices) {
		struct slice slice = { each->from_ns + offset_ns, each->to_ns + offset_ns, {} };

		if (each->gains.count)
			vec_append(&slice.gains, each->gains.items, each->gains.count);
		vec_push(&run->slices, slice);
	}
}

void run_free(struct run *run)
{
	vec_free(&run->cpus);
	vec_free(&run->timeline);
	vec_free(&run->anchors);
	vec_free(&run->warnings);
	vec_free(&run->parts);
	slices_free(run);
}

void image_free(struct image *image)
{
	vec_for_each(text, &image->texts)
		free(text->bytes);
	vec_free(&image->texts);
	vec_free(&image->targets);
	vec_free(&image->sections);
}

void image_add_text(struct image *image, uint64_t start, const void *bytes, size_t size)
{
	vec_push(&image->texts,
		 (struct kernel_text){ start, size, memcpy(xmalloc(size), bytes, size) });
}

void profile_free(struct profile *profile)
{
	vec_for_each(run, &profile->runs)
		run_free(run);
	vec_for_each(image, &profile->images)
		image_free(image);
	vec_free(&profile->runs);
	vec_free(&profile->images);
	vec_free(&profile->functions);
	vec_free(&profile->locations);
	vec_free(&profile->lines);
	vec_free(&profile->tasks);
	vec_free(&profile->frames);
	for (enum series_id id = 0; id < NR_SERIES; id++)
		vec_free(&profile->series[id]);
	for (enum timings_id id = 0; id < NR_TIMINGS; id++)
		vec_free(&profile->timings[id]);
	vec_for_each(lengths, &profile->lengths)
		vec_free(&lengths->buckets);
	vec_free(&profile->lengths);
	vec_free(&profile->links);
	vec_free(&profile->latencies);
	vec_free(&profile->counters);
	vec_free(&profile->senders);
	vec_free(&profile->offsets);
	vec_free(&profile->raw_waits);
	vec_free(&profile->raw_samples);
	vec_free(&profile->raw_tasks);
	intern_free(&profile->strings);
}

uint32_t *no_indices(size_t count)
{
	return memset(xreallocarray(NULL, count + 1, sizeof(uint32_t)), 0xff,
		      count * sizeof(uint32_t));
}

const char *profile_string(struct profile *profile, const char *string)
{
	return intern_string(&profile->strings, string);
}

uint32_t profile_add_run(struct profile *profile)
{
	const char *empty = profile_string(profile, "");
	struct run run = { .host = empty, .release = empty, .arch = empty, .command = empty };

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

static struct named_address copy_address(struct profile *to, const struct named_address *from)
{
	return (struct named_address){ profile_string(to, from->name), from->address };
}

struct run profile_copy_run(struct profile *to, const struct run *from)
{
	struct run run = *from;

	run.host = profile_string(to, from->host);
	run.release = profile_string(to, from->release);
	run.arch = profile_string(to, from->arch);
	run.command = profile_string(to, from->command);
	memset(&run.slices, 0, sizeof(run.slices));
	slices_append(&run, from, 0);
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
	memset(&run.parts, 0, sizeof(run.parts));
	vec_for_each(part, &from->parts)
		vec_push(&run.parts, *part);
	return run;
}

struct image profile_copy_image(struct profile *to, const struct image *from)
{
	struct image image = *from;

	image.name = profile_string(to, from->name);
	image.path = profile_string(to, from->path);
	image.note = profile_string(to, from->note);
	image.build_id = profile_string(to, from->build_id);
	memset(&image.sections, 0, sizeof(image.sections));
	vec_for_each(section, &from->sections)
		vec_push(&image.sections, copy_address(to, section));
	memset(&image.texts, 0, sizeof(image.texts));
	vec_for_each(text, &from->texts)
		image_add_text(&image, text->start, text->bytes, text->size);
	memset(&image.targets, 0, sizeof(image.targets));
	vec_for_each(target, &from->targets)
		vec_push(&image.targets, copy_address(to, target));
	return image;
}

const struct link *link_of(const struct profile *profile, const struct sample *entry)
{
	static const struct link none = { .lock_name = "", .thread = "" };

	return entry->link ? &profile->links.items[entry->link - 1] : &none;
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

bool profile_all_have(const struct profile *profile, uint32_t flags)
{
	vec_for_each(run, &profile->runs)
		if (!(run->flags & flags))
			return false;
	return true;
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
	to->work_dropped += from->work_dropped;
	to->latencies_dropped += from->latencies_dropped;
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

static int compare_cpus(const void *left, const void *right)
{
	return COMPARE(((const struct cpu_audit *)left)->cpu,
		       ((const struct cpu_audit *)right)->cpu);
}

void run_add_cpu(struct run *run, const struct cpu_audit *more)
{
	struct cpu_audit *cpu = (struct cpu_audit *)run_find_cpu(run, more->cpu);

	if (!cpu) {
		vec_push(&run->cpus, *more);
		vec_sort(&run->cpus, compare_cpus);
		return;
	}
	cpu->source = more->source;
	cpu->flags = more->flags | (cpu->flags & (KPROF_CPU_DEAD | KPROF_CPU_ISOLATED));
	cpu_audit_add(cpu, more);

	/* Each stretch rounds its own figure down. */
	if (run->period_ns)
		cpu->expected = cpu->active_ns / run->period_ns;
}

char *location_symbol(const struct profile *profile, uint32_t index)
{
	const struct location *location = &profile->locations.items[index];
	const struct image *image = &profile->images.items[location->image];

	if (location->function != NO_INDEX)
		return demangle(profile->functions.items[location->function].name);
	if (image->kind == IMAGE_MODULE)
		return xasprintf("unknown+%#" PRIx64, location->address - image->start);
	return xstrdup("unknown");
}

char *frame_name(const struct image *image, const char *symbol)
{
	if (image->kind != IMAGE_UNKNOWN &&
	    (starts_with(symbol, "unknown+") || !strcmp(symbol, "unknown")))
		return xasprintf("%s:%s", image->name, symbol);
	return xstrdup(symbol);
}

static char *qualified_symbol(const struct profile *profile, uint32_t index, bool with_module)
{
	const struct image *image = &profile->images.items[profile->locations.items[index].image];
	char *symbol = location_symbol(profile, index);
	char *name = with_module && image->kind == IMAGE_MODULE ?
			     xasprintf("%s:%s", image->name, symbol) :
			     frame_name(image, symbol);

	free(symbol);
	return name;
}

char *location_name(const struct profile *profile, uint32_t index)
{
	return qualified_symbol(profile, index, false);
}

char *location_label(const struct profile *profile, uint32_t index)
{
	return qualified_symbol(profile, index, true);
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

/* Time on the CPU came before the wait, so it has neither the wait's stack nor its system call. */
struct attributes wait_part(struct profile *profile, const struct attributes *wait,
			    enum wait_part part)
{
	static const enum wait_state blocked[KPROF_NR_WAITS] = { WAIT_SLEEP, WAIT_SLEEP,
								 WAIT_UNINTERRUPTIBLE, WAIT_IO };
	static const enum wait_state others[PART_BLOCKED] = { WAIT_RUNNING, WAIT_STALLED,
							      WAIT_RUNNABLE, WAIT_RUNNABLE };
	struct attributes entry = *wait;

	entry.kind = KPROF_KIND_EXACT;
	entry.wait = part == PART_BLOCKED ? blocked[wait->kind] : others[part];
	if (part == PART_THROTTLED)
		entry.flags |= SAMPLE_THROTTLED;
	if (entry.wait < WAIT_RUNNABLE) {
		entry.frames = entry.depth = entry.flags = entry.link = 0;
		entry.syscall = profile_string(profile, "");
	}
	return entry;
}

size_t profile_timed_rows(const struct profile *profile)
{
	return profile->irqs.count + profile->work.count + profile->senders.count +
	       profile->latencies.count + profile->counters.count;
}

uint64_t profile_timed_bytes(const struct profile *profile)
{
	return vec_bytes(&profile->irqs) + vec_bytes(&profile->work) +
	       vec_bytes(&profile->senders) + vec_bytes(&profile->latencies) +
	       vec_bytes(&profile->counters);
}

void profile_forget_timings(struct profile *profile)
{
	profile->irqs.count = profile->work.count = profile->senders.count = 0;
	profile->latencies.count = profile->counters.count = 0;
}

static const struct {
	const char *type, *function;
} work_names[] = {
	[KPROF_WORK_NONE] = { "", "" },
	[KPROF_WORK_TASKLET] = { "tasklet", "unknown" },
	[KPROF_WORK_TIMER] = { "timer", "unknown" },
	[KPROF_WORK_HRTIMER] = { "hrtimer", "unknown" },
	[KPROF_WORK_NAPI] = { "napi", "unknown" },
	[KPROF_WORK_WORKQUEUE] = { "workqueue", "unknown" },
	[KPROF_WORK_IRQ_WORK] = { "irq_work", "unknown" },
	[KPROF_WORK_IPI] = { "ipi", "unknown" },
	[KPROF_WORK_RESCHEDULE] = { "ipi", "reschedule" },
	[KPROF_WORK_CALL_FUNCTION] = { "ipi", "call_function" },
	[KPROF_WORK_CALL_FUNCTION_SINGLE] = { "ipi", "call_function_single" },
	[KPROF_WORK_IRQ_WORK_IPI] = { "ipi", "irq_work" },
	[KPROF_WORK_TIMER_BROADCAST] = { "ipi", "timer_broadcast" },
	[KPROF_WORK_OTHER_IPI] = { "ipi", "other" },
	[KPROF_WORK_WAKE_UPS] = { "ipi", "sched_ttwu_pending" },
};

_Static_assert(ARRAY_SIZE(work_names) == KPROF_NR_WORK_TYPES, "a type of work has no name");

char *work_function(const struct profile *profile, enum kprof_work work, uint32_t callback)
{
	return callback == NO_INDEX ? xstrdup(work_names[work].function) :
				      location_symbol(profile, callback);
}

const char *work_type_name(enum kprof_work work)
{
	return work_names[work].type;
}

const char *stand_in_name(enum stand_in stand_in)
{
	static const char *const names[] = { "[unknown]", "[user]", "[guest]" };

	_Static_assert(ARRAY_SIZE(names) == NR_STAND_INS, "a stand-in has no name");
	return names[stand_in];
}

const char *wait_name(const struct attributes *wait)
{
	static const char *const names[] = { "",      "running",	 "stalled", "runnable",
					     "sleep", "uninterruptible", "io",	    "lock" };

	_Static_assert(ARRAY_SIZE(names) == NR_WAIT_STATES, "a state has no name");
	return wait->flags & SAMPLE_THROTTLED ? "throttled" : names[wait->wait];
}

const char *lock_type_name(enum kprof_lock type)
{
	static const char *const names[] = { "",	  "spinlock",  "rwlock",
					     "mutex",	  "rwsem",     "rt_spinlock",
					     "rt_mutex",  "rt_rwlock", "percpu_rwsem",
					     "semaphore", "socket" };

	_Static_assert(ARRAY_SIZE(names) == KPROF_NR_LOCK_TYPES, "a type of lock has no name");
	return names[type];
}

const char *latency_type_name(enum kprof_latency type)
{
	static const char *const names[] = { "irqs-off", "hardirq", "softirq", "wakeup", "pause" };

	_Static_assert(ARRAY_SIZE(names) == KPROF_NR_LATENCY_TYPES, "a latency has no name");
	return names[type];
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
