// SPDX-License-Identifier: GPL-2.0
/*
 * The first of these that applies: kprof itself, the process for user code, the driver whose
 * callback or handler was being served, the innermost driver on the stack, and the subsystem.
 */
#include "analysis/owner.h"

#include "base/alloc.h"

#define KPROF "kprof"

void owners_free(struct owners *owners)
{
	intern_free(&owners->built_in);
	free(owners->drivers);
	intern_free(&owners->lines);
	vec_free(&owners->line_owners);
}

static const struct location *location_at(const struct owners *owners, uint32_t location)
{
	return &owners->classifier->profile->locations.items[location];
}

/* NULL outside a module. */
static const char *module_at(const struct owners *owners, uint32_t location)
{
	const struct image *image =
		&owners->classifier->profile->images.items[location_at(owners, location)->image];

	return image->kind == IMAGE_MODULE ? image->name : NULL;
}

/* Of a function of the kernel's own that no rule matches, if it has several words; else empty. */
static const char *first_word(struct owners *owners, uint32_t location, size_t *length)
{
	const struct verdict *verdict = judge_location(owners->classifier, location);
	uint32_t function = location_at(owners, location)->function;
	const char *name;

	*length = 0;
	if (verdict->row || verdict->user || function == NO_INDEX)
		return "";
	name = owners->classifier->profile->functions.items[function].name;
	name += strspn(name, "_");
	*length = strchrnul(name, '_') - name;
	*length = name[*length] ? *length : 0;
	return name;
}

/* Only drivers have handlers and NAPI polls, and by custom all their functions start with one word. */
static void learn_driver(struct owners *owners, uint32_t location)
{
	static const char *const common[] = { "arch",	"do",	   "generic", "handle",
					      "native", "process", "default" };
	size_t length = 0;
	const char *word = location == NO_INDEX ? "" : first_word(owners, location, &length);

	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		if (length == strlen(common[i]) && !memcmp(word, common[i], length))
			return;
	if (length)
		intern_bytes(&owners->built_in, word, length);
}

/* NULL if the code is neither a driver's nor a library's. */
static const char *driver_at(struct owners *owners, uint32_t location)
{
	const struct verdict *verdict = judge_location(owners->classifier, location);
	uint32_t function = location_at(owners, location)->function;

	if (verdict->row || function == NO_INDEX)
		return verdict->role ? verdict->row : NULL;
	if (!owners->drivers[function]) {
		size_t length;
		const char *word = first_word(owners, location, &length);
		uint32_t index = length ? intern_find(&owners->built_in, word, length) : NO_INDEX;

		owners->drivers[function] =
			index == NO_INDEX ? "" : owners->built_in.keys.items[index].bytes;
	}
	return *owners->drivers[function] ? owners->drivers[function] : NULL;
}

/* A module owns its handlers and callbacks even if it is no driver. */
static const char *owner_at(struct owners *owners, uint32_t location)
{
	return location == NO_INDEX	   ? NULL :
	       module_at(owners, location) ?:
					     driver_at(owners, location);
}

static void note_handler(struct owners *owners, const struct irq_stat *stat)
{
	const uint32_t line[] = { stat->run, stat->type, stat->irq };
	uint32_t index = intern_bytes(&owners->lines, line, sizeof(line));
	const char *owner = owner_at(owners, stat->handler);

	if (index == owners->line_owners.count)
		vec_push(&owners->line_owners, owner);
	else if (owners->line_owners.items[index] != owner)
		owners->line_owners.items[index] = NULL;
}

static void prepare(struct owners *owners)
{
	const struct profile *profile = owners->classifier->profile;

	if (owners->ready)
		return;
	owners->ready = true;
	owners->drivers = xcalloc(profile->functions.count, sizeof(*owners->drivers));
	vec_for_each(stat, &profile->irqs)
		learn_driver(owners, stat->handler);
	vec_for_each(stat, &profile->work)
		if (stat->work == KPROF_WORK_NAPI)
			learn_driver(owners, stat->handler);
	vec_for_each(stat, &profile->irqs)
		note_handler(owners, stat);
}

static const char *owner_of_served(struct owners *owners, const struct sample *sample)
{
	const uint32_t line[] = {
		sample->run,
		sample->context == KPROF_CONTEXT_HARDIRQ ? KPROF_IRQ_HARD : KPROF_IRQ_THREAD,
		sample->irq - 1,
	};
	uint32_t index;

	if (sample->work || !sample->irq || sample->context == KPROF_CONTEXT_SOFTIRQ)
		return owner_at(owners, sample->callback - 1);
	index = intern_find(&owners->lines, line, sizeof(line));
	return index == NO_INDEX ? NULL : owners->line_owners.items[index];
}

/* Or kprof, wherever on the stack it is; or with no driver, the innermost library. */
static const char *innermost_driver(struct owners *owners, const struct sample *sample)
{
	const char *driver = NULL, *library = NULL;

	for (uint32_t i = 0; i < sample->depth; i++) {
		uint32_t location = owners->classifier->profile->frames.items[sample->frames + i];
		const struct verdict *verdict = judge_location(owners->classifier, location);

		if (!strcmp(module_at(owners, location) ?: "", KPROF))
			return KPROF;
		if (verdict->role == ROLE_LIBRARY)
			library = library ?: verdict->row;
		else
			driver = driver ?: driver_at(owners, location);
		if (ends_callers(sample, verdict))
			break;
	}
	return driver ?: library;
}

struct owner owner_of_sample(struct owners *owners, const struct sample *sample)
{
	const struct profile *profile = owners->classifier->profile;
	const struct task *task =
		sample->task == NO_INDEX ? NULL : &profile->tasks.items[sample->task];
	bool in_task = sample->context == KPROF_CONTEXT_USER ||
		       (sample->context == KPROF_CONTEXT_KERNEL && !sample->work);
	const char *driver;

	prepare(owners);
	if (task && in_task && task->flags & TASK_RECORDER)
		return (struct owner){ KPROF, false };
	if (task && sample->context == KPROF_CONTEXT_USER)
		return (struct owner){ task->process, true };
	if (sample->work && sample->kind == KPROF_KIND_CHARGED)
		return (struct owner){ owner_of_work(owners, sample->work, sample->callback - 1),
				       false };
	driver = innermost_driver(owners, sample);
	if (!driver || strcmp(driver, KPROF))
		driver = owner_of_served(owners, sample)	       ?:
				 sample->context == KPROF_CONTEXT_IDLE ? NULL :
									 driver;
	return (struct owner){ driver ?: classify_sample(owners->classifier, sample), false };
}

const char *owner_of_work(struct owners *owners, enum kprof_work work, uint32_t callback)
{
	prepare(owners);
	if (callback == NO_INDEX)
		return work == KPROF_WORK_RESCHEDULE || work == KPROF_WORK_WAKE_UPS ? "sched" :
										      "irq";
	return owner_at(owners, callback)				 ?:
		       judge_location(owners->classifier, callback)->row ?:
									   "other";
}
