// SPDX-License-Identifier: GPL-2.0
/* Two functions turn interrupts on that other code turned off: the scheduler, and an interrupt's entry. */
#include "analysis/late.h"

#include "base/macros.h"
#include "base/text.h"

static const struct {
	const char *function, *name;
} endings[] = {
	{ "finish_task_switch", "[context_switch]" },
	{ "handle_softirqs", "[softirq_entry]" },
	{ "__do_softirq", "[softirq_entry]" },
};

const char *section_name(const struct profile *profile, uint32_t index)
{
	const struct location *location = &profile->locations.items[index];

	if (location->function == NO_INDEX ||
	    profile->images.items[location->image].kind != IMAGE_KERNEL)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		const char *name = profile->functions.items[location->function].name;

		if (starts_with(name, endings[i].function) &&
		    strchr(".", name[strlen(endings[i].function)]))
			return endings[i].name;
	}
	return NULL;
}

const char *late_name(const struct profile *profile, const struct sample *sample)
{
	const struct cpu_audit *cpu;

	/* A switch into the idle task ends in that task, whose samples are never marked late. */
	if ((sample->kind != KPROF_KIND_LATE && sample->context != KPROF_CONTEXT_IDLE) ||
	    !sample->depth)
		return NULL;

	/* An older module's files keep the rows that they were released with. */
	if (!(profile->runs.items[sample->run].flags & KPROF_RUN_HOLDERS))
		return NULL;
	cpu = run_find_cpu(&profile->runs.items[sample->run], sample->cpu);

	/* A late NMI was held off on the CPU that sent it. */
	if (cpu && cpu->source == KPROF_SOURCE_NMI)
		return NULL;
	return section_name(profile, profile->frames.items[sample->frames]);
}
