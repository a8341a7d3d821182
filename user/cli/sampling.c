// SPDX-License-Identifier: GPL-2.0
/* Turns the flags that choose a source, a rate and CPUs into the module's settings. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/cpulist.h"
#include "cli/subcommands.h"

static struct error *parse_source(struct kprof_config *config, const char *name)
{
	for (config->source = 0; config->source < KPROF_NR_SOURCES; config->source++)
		if (!strcmp(name, source_name(config->source)))
			return NULL;
	return usage_error("there is no source '%s'; use timer, pmu or nmi", name);
}

static struct error *parse_event(struct kprof_config *config, const char *name)
{
	static const char *const names[] = KPROF_EVENT_NAMES;
	char *end;

	config->raw_event = config->event_period = 0;
	for (config->event = 0; config->event < KPROF_EVENT_RAW; config->event++)
		if (!strcmp(name, names[config->event]))
			return NULL;
	if (name[0] == 'r' && isxdigit((unsigned char)name[1])) {
		errno = 0;
		config->raw_event = strtoull(name + 1, &end, 16);
		if (!*end && !errno)
			return NULL;
	}
	return usage_error(
		"there is no event '%s'; use cycles, instructions, cache-misses, branch-misses or rHEX",
		name);
}

/* -e alone is enough to choose the PMU, and --nmi-sender to choose NMIs. */
static struct error *choose_source(struct kprof_config *config, const struct options *options)
{
	bool pmu = option(options, OPT_EVENT) || option(options, OPT_PERIOD);
	bool nmi = option(options, OPT_SENDER);
	struct error *err = NULL;

	if (option(options, OPT_SOURCE))
		err = parse_source(config, option(options, OPT_SOURCE));
	else if (pmu || nmi)
		config->source = pmu ? KPROF_SOURCE_PMU : KPROF_SOURCE_NMI;
	if (err)
		return err;
	if ((pmu && config->source != KPROF_SOURCE_PMU) ||
	    (nmi && config->source != KPROF_SOURCE_NMI))
		return usage_error(
			"-e and --period are for the pmu source and --nmi-sender for nmi; give flags of one source");
	return option(options, OPT_EVENT) ? parse_event(config, option(options, OPT_EVENT)) : NULL;
}

struct error *apply_sampling_options(struct kprof_config *config, const struct options *options)
{
	struct error *err = choose_source(config, options);
	uint64_t hz = config->hz, period = config->event_period, sender = config->nmi_sender;
	struct cpulist cpus;

	err = err ?: option_integer(options, OPT_HZ, 1, KPROF_MAX_HZ, &hz);
	err = err   ?:
		      option_integer(options, OPT_PERIOD, KPROF_MIN_EVENT_PERIOD, UINT32_MAX,
				     &period);
	err = err ?: option_integer(options, OPT_SENDER, 0, KPROF_MAX_CPUS - 1, &sender);
	if (err)
		return err;
	config->hz = hz;
	config->event_period = period;
	config->nmi_sender = sender;
	if (option(options, OPT_SENDER))
		config->flags |= KPROF_CONFIG_SENDER;
	if (!option(options, OPT_CPUS))
		return NULL;
	err = cpulist_parse(&cpus, option(options, OPT_CPUS));
	if (!err)
		memcpy(config->cpus, cpus.bits, sizeof(config->cpus));
	return as_usage_error(err);
}
