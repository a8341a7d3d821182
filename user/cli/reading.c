// SPDX-License-Identifier: GPL-2.0
/* The first and last steps of the subcommands that read a profile and print a table. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "analysis/filter.h"
#include "analysis/ledger.h"
#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/load.h"
#include "cli/names.h"
#include "cli/subcommands.h"
#include "profile/stretch.h"

static struct error *load_default(struct profile *profile)
{
	struct error *err;

	if (!access(DEFAULT_FILE, F_OK))
		return load_profile(profile, DEFAULT_FILE, BYTE_ORDER_DETECT);
	err = load_profile(profile, live_profile_path(), BYTE_ORDER_DETECT);
	return error_prefix(err, "there is no " DEFAULT_FILE " here");
}

struct error *load_stretch(struct profile *profile, const char *path, const char *text)
{
	struct stretch stretch;
	struct error *err = text ? as_usage_error(stretch_parse(&stretch, text)) : NULL;

	*profile = (struct profile){};
	if (!err)
		err = path ? load_profile(profile, path, BYTE_ORDER_DETECT) : load_default(profile);
	return err || !text ? err : profile_cut(profile, stretch);
}

struct error *count_units(const struct per *per, const struct profile *profile, enum side side,
			  double *units)
{
	bool narrowed = false;

	vec_for_each(run, &profile->runs) {
		if (!run->period_ns || !profile_seconds(profile))
			return error_new(
				"the samples of %s do not stand for time, so they give no nanoseconds; record with the timer or nmi source",
				profile->origin);
		narrowed |= run->flags & RUN_NARROWED;
	}
	if (narrowed && per->type < PER_OPERATIONS)
		log_warning(
			"%s has the samples of some processes, but counts the whole machine's work; give --per a number of operations",
			profile->origin);
	return per_count(per, profile, side, units);
}

struct error *open_profile(struct profile *profile, const char *path, const struct options *options)
{
	const char *list = option(options, OPT_CPUS);
	const struct name_options names = { .map = option(options, OPT_MAP),
					    .search = options->search,
					    .root = "" };
	struct cpulist cpus;
	struct error *err = list ? as_usage_error(cpulist_parse(&cpus, list)) : NULL;

	*profile = (struct profile){};
	err = err ?: load_stretch(profile, path, option(options, OPT_TIME));
	if (!err && list)
		err = filter_cpus(profile, &cpus);
	err = err ?: name_profile(profile, &names);
	if (!err)
		log_audit(profile, list ? IN_FULL : IN_BRIEF);
	return err;
}

struct error *choose_series(enum series_id *id, const struct options *options)
{
	*id = option(options, OPT_WAITS) ? SERIES_WAITS :
	      option(options, OPT_LOCKS) ? SERIES_LOCKS :
					   SERIES_SAMPLES;
	if (*id != SERIES_WAITS)
		return NULL;
	if (option(options, OPT_LOCKS))
		return usage_error("--waits and --locks are two measures; give one, or see the "
				   "sleep in locks with --waits --by lock");
	if (option(options, OPT_CPUS) || option(options, OPT_PER_CPU) ||
	    option(options, OPT_CPUS_A) || option(options, OPT_CPUS_B))
		return usage_error("a wait is on no CPU; leave out %s",
				   option(options, OPT_CPUS)	? "-C" :
				   option(options, OPT_PER_CPU) ? "--per-cpu" :
								  "--cpus-a and --cpus-b");
	return NULL;
}

struct error *require_series(const struct profile *profile, enum series_id id)
{
	const char *part = profile->runs.count > 1 ? "a run in " : "";

	if (id == SERIES_WAITS && !profile_has_waits(profile))
		return error_new("%s%s has no time off the CPU; use 'kprof record --wall'", part,
				 profile->origin);
	if (id == SERIES_LOCKS && !profile_all_have(profile, KPROF_RUN_LOCKS))
		return error_new("%s%s has no waits for locks; use 'kprof record --locks'", part,
				 profile->origin);
	return NULL;
}

/* NULL for none. */
static char *list_types(uint32_t mask)
{
	char *list = NULL;

	for (enum kprof_lock type = 1; type < KPROF_NR_LOCK_TYPES; type++)
		if (mask & 1U << type)
			append(&list, "%s%s", list ? ", " : "", lock_type_name(type));
	return list;
}

void warn_of_unseen_locks(json_t *meta, const struct profile *profile)
{
	uint32_t unseen = 0, half_seen = 0;
	char *list;

	vec_for_each(run, &profile->runs) {
		unseen |= run->locks_unseen;
		half_seen |= run->locks_half_seen;
	}
	list = list_types(unseen);
	if (list)
		add_warning(
			meta,
			xasprintf(
				"this kernel shows no waits for these types of lock: %s; use Linux 5.19 or later, with CONFIG_KPROBES",
				list));
	free(list);
	list = list_types(half_seen);
	if (list)
		add_warning(
			meta,
			xasprintf(
				"this kernel shows only the waits that queue or sleep, which may be few, for these types of lock: %s; build it with CONFIG_KPROBES, and leave kprobes enabled",
				list));
	free(list);
}

struct error *read_rules(struct rules *rules, const struct options *options)
{
	vec_for_each(path, &options->values[OPT_RULES]) {
		size_t before = rules->all.count;
		struct input text;
		struct error *err = input_read(&text, *path);

		if (err)
			return err;
		err = rules_add(rules, &text, input_name(*path));
		input_free(&text);
		if (err)
			return err;
		if (rules->all.count == before)
			log_warning("%s has no rules; kprof report --print-rules shows their form",
				    input_name(*path));
	}
	return rules_add_defaults(rules);
}

void log_missing_keys(const struct profile *profile, const struct query *query)
{
	const char *part = profile->runs.count > 1 ? "a run in " : "";

	for (enum key key = 0; key < NR_KEYS; key++)
		if (query_uses(query, key) && key_remedy(key, profile))
			log_note("%s%s has no %s for its samples; use %s", part, profile->origin,
				 key_name(key), key_remedy(key, profile));
	if (query_uses(query, KEY_OWNER) && !profile_all_have(profile, RUN_KERNEL_STACKS))
		log_note(
			"%s%s does not show whom the kernel's own code ran for, so drivers get too little; use kprof record --work",
			part, profile->origin);
}

void add_warning(json_t *meta, char *warning)
{
	log_warning("%s", warning);
	if (meta)
		json_array_append_new(json_object_get(meta, "warnings"), json_text(warning));
	free(warning);
}

void print_table(struct table *table, json_t *meta, const struct options *options)
{
	struct winsize terminal = {};

	if (option(options, OPT_JSON))
		table_print_json(stdout, table, meta);
	else if (option(options, OPT_CSV))
		table_print_csv(stdout, table);
	else
		table_print_text(stdout, table,
				 ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) ? 0 : terminal.ws_col);
	table_free(table);
	json_decref(meta);
}
