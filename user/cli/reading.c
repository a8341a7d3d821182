// SPDX-License-Identifier: GPL-2.0
/* The first and last steps of the subcommands that read a profile and print a table. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "analysis/filter.h"
#include "analysis/ledger.h"
#include "base/log.h"
#include "cli/load.h"
#include "cli/names.h"
#include "cli/subcommands.h"

static struct error *load_default(struct profile *profile)
{
	struct error *err;

	if (!access(DEFAULT_FILE, F_OK))
		return load_profile(profile, DEFAULT_FILE, BYTE_ORDER_DETECT);
	err = load_profile(profile, live_profile_path(), BYTE_ORDER_DETECT);
	return error_prefix(err, "there is no " DEFAULT_FILE " here");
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
	if (!err)
		err = path ? load_profile(profile, path, BYTE_ORDER_DETECT) : load_default(profile);
	if (!err && list)
		err = filter_cpus(profile, &cpus);
	err = err ?: name_profile(profile, &names);
	if (!err)
		log_audit(profile);
	return err;
}

struct error *require_waits(const struct profile *profile)
{
	if (profile_has_waits(profile))
		return NULL;
	return error_new("%s%s has no time off the CPU; use 'kprof record --wall'",
			 profile->runs.count > 1 ? "a run in " : "", profile->origin);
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
