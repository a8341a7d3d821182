// SPDX-License-Identifier: GPL-2.0
/* kprof wall: each program's time, adding up to the wall clock. */
#include "base/log.h"
#include "cli/subcommands.h"
#include "output/view_wall.h"
#include "output/views.h"

/* A row always names its process, whatever else it is split by. */
static struct error *read_query(struct query *query, const struct options *options)
{
	struct query asked = {};
	struct error *err = query_add_keys(query, "process");

	if (option(options, OPT_WAKERS) && option(options, OPT_BY))
		return usage_error(
			"--wakers is by thread, so it takes no --by; narrow it with --where");
	vec_for_each(list, &options->values[OPT_BY])
		err = err ?: query_add_keys(&asked, *list);
	vec_for_each(text, &options->values[OPT_WHERE])
		err = err ?: query_add_condition(query, *text);
	for (enum key key = 0; key < NR_KEYS && !err; key++) {
		if (!(KEY_BIT(key) & LEDGER_KEYS) &&
		    (query_groups_by(&asked, key) || query_filters_by(query, key)))
			err = usage_error(
				"a ledger cannot be split by %s; use host, process, pid, thread or cgroup",
				key_name(key));
		else if (key != KEY_PROCESS && query_groups_by(&asked, key))
			err = query_add_keys(query, key_name(key));
	}
	return err;
}

static void print_ledger(struct labels *labels, const struct query *query, size_t limit,
			 const struct options *options)
{
	json_t *meta = view_meta(labels->profile);
	struct table table = {};
	struct ledger ledger;
	char *summary;

	ledger_build(&ledger, labels, query, option(options, OPT_KERNEL_THREADS));
	summary = ledger_summary(&ledger);
	log_line("%s", summary);
	free(summary);
	if (!ledger.accounts.count)
		log_note("no program matches; 'kprof wall' alone lists them");
	json_object_set_new(meta, "cpu_seconds", json_real(ledger.cpu_seconds));
	json_object_set_new(meta, "idle_seconds", json_real(ledger.idle_seconds));
	view_ledger(&table, &ledger, limit,
		    !option(options, OPT_JSON) && !option(options, OPT_CSV));
	print_table(&table, meta, options);
	ledger_free(&ledger);
}

static void print_chains(struct labels *labels, const struct query *query, size_t limit,
			 const struct options *options)
{
	struct table table = {};
	struct chains chains;

	chains_build(&chains, labels, query, option(options, OPT_KERNEL_THREADS), limit);
	if (chains.steps.count)
		log_line(
			"each row has the figures of the first arrow in its chain: the sleeps that its waker ended");
	else
		log_note("no thread that matches was woken; 'kprof wall' alone lists the programs");
	view_chains(&table, &chains, profile_has_hosts(labels->profile));
	print_table(&table, view_meta(labels->profile), options);
	chains_free(&chains);
}

static struct error *run(struct options *options)
{
	struct profile profile = {};
	struct query query = {};
	struct rules rules = {};
	struct labels labels;
	uint64_t limit = UINT32_MAX;
	struct error *err = read_query(&query, options) ?:
				    option_integer(options, OPT_LIMIT, 1, UINT32_MAX, &limit);

	err = err ?: open_profile(&profile, options->operands[0], options);
	err = err ?: require_series(&profile, SERIES_WAITS);
	if (!err && option(options, OPT_WAKERS) && !profile_all_have(&profile, KPROF_RUN_WAKERS))
		err = error_new("%s is from an older module, and has no wakers; record it again",
				profile.origin);
	err = err ?: rules_add_defaults(&rules);
	if (!err) {
		labels_init(&labels, &profile, &rules);
		if (option(options, OPT_WAKERS))
			print_chains(&labels, &query, limit, options);
		else
			print_ledger(&labels, &query, limit, options);
		labels_free(&labels);
	}
	profile_free(&profile);
	rules_free(&rules);
	query_free(&query);
	return err;
}

const struct subcommand wall_command = {
	.name = "wall",
	.operands = "[FILE]",
	.summary = "Account for each program's whole life, waiting included",
	.example = "kprof record --wall -d 10 && kprof wall --by thread --where process=nginx",
	.options = { OPT_TIME, OPT_BY, OPT_WHERE, OPT_LIMIT, OPT_WAKERS, OPT_KERNEL_THREADS, NAMING_OPTIONS,
		     TABLE_OPTIONS },
	.help = {
		[OPT_BY] = "split each process by host, pid, thread or cgroup",
		[OPT_WHERE] = "only this host, process, pid, thread or cgroup; or KEY!=GLOB",
		[OPT_LIMIT] = "only the first N programs, or pids or threads",
	},
	.most_operands = 1,
	.run = run,
};
