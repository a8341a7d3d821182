// SPDX-License-Identifier: GPL-2.0
/* The first and last steps of the subcommands that read a profile and print a table. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "analysis/filter.h"
#include "analysis/ledger.h"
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
