// SPDX-License-Identifier: GPL-2.0
/* Collects each side's hosts, kernels, CPUs, sources, rates, durations and build IDs. */
#include "analysis/diff_setup.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/cpulist.h"
#include "base/text.h"

#define SOURCE_SETTING "source"

static void add(struct setup *setup, enum side side, const char *name, const char *value)
{
	uint32_t index = intern_bytes(&setup->names, name, strlen(name));
	struct setting *setting;
	uint32_t pair[] = { index, intern_bytes(&setup->values, value, strlen(value)) };
	uint32_t which = intern_bytes(&setup->pairs, pair, sizeof(pair));

	if (index == setup->settings.count)
		vec_push(&setup->settings,
			 (struct setting){ .name = setup->names.keys.items[index].bytes });
	setting = &setup->settings.items[index];
	if (which == setup->sides.count)
		vec_push(&setup->sides, 0);
	if (!*value || setup->sides.items[which] & 1 << side)
		return;
	setting->nr_shared += !!setup->sides.items[which];
	setup->sides.items[which] |= 1 << side;
	vec_push(&setting->values[side], setup->values.keys.items[pair[1]].bytes);
}

static void add_and_free(struct setup *setup, enum side side, const char *name, char *value)
{
	add(setup, side, name, value);
	free(value);
}

static void add_run(struct setup *setup, enum side side, const struct run *run)
{
	struct cpulist cpus = {};

	vec_for_each(audit, &run->cpus)
		if (audit->cpu < KPROF_MAX_CPUS)
			cpulist_add(&cpus, audit->cpu);
	add(setup, side, "host", run->host);
	add(setup, side, "kernel", run->release);
	add(setup, side, "architecture", run->arch);
	add_and_free(setup, side, "CPUs", cpulist_format(&cpus));
	add(setup, side, SOURCE_SETTING, source_name(run->source));
	add_and_free(setup, side, "rate",
		     run->source == KPROF_SOURCE_PMU ?
			     xasprintf("every %" PRIu64 " events", run->event_period) :
			     xasprintf("%u Hz", run->hz));
	add_and_free(setup, side, "duration", xasprintf("%.1f s", run->duration_ns / 1e9));
	add(setup, side, "processes", run->flags & RUN_NARROWED ? "some" : "all");
	add(setup, side, "run", run->flags & KPROF_RUN_RECORDING ? "recording" : "load-time");
}

void setup_add(struct setup *setup, enum side side, const struct profile *profile)
{
	if (profile->format == FORMAT_CLASSIC) {
		add(setup, side, SOURCE_SETTING, "classic");
		return;
	}
	vec_for_each(run, &profile->runs)
		add_run(setup, side, run);
	vec_for_each(image, &profile->images) {
		char *name = xasprintf("build ID of %s", image->name);

		add(setup, side, name, image->build_id);
		free(name);
	}
}

void setup_free(struct setup *setup)
{
	vec_for_each(setting, &setup->settings)
		for (enum side side = 0; side < NR_SIDES; side++)
			vec_free(&setting->values[side]);
	vec_free(&setup->settings);
	intern_free(&setup->names);
	intern_free(&setup->values);
	intern_free(&setup->pairs);
	vec_free(&setup->sides);
}

bool setting_differs(const struct setting *setting)
{
	if (!setting->values[SIDE_A].count || !setting->values[SIDE_B].count)
		return false;
	return setting->values[SIDE_A].count > setting->nr_shared ||
	       setting->values[SIDE_B].count > setting->nr_shared;
}

bool setup_mixes_sources(const struct setup *setup)
{
	vec_for_each(setting, &setup->settings)
		if (!strcmp(setting->name, SOURCE_SETTING))
			return setting_differs(setting) || setting->values[SIDE_A].count > 1;
	return false;
}

char *setting_text(const struct setting *setting, enum side side)
{
	size_t size = 1;
	char *text, *end;

	vec_for_each(value, &setting->values[side])
		size += strlen(*value) + strlen(", ");
	end = text = xcalloc(size, 1);
	vec_for_each(value, &setting->values[side])
		end = stpcpy(stpcpy(end, *text ? ", " : ""), *value);
	return text;
}
