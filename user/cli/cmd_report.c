// SPDX-License-Identifier: GPL-2.0
/* kprof report: samples by any keys, or by caller and callee. */
#include <inttypes.h>

#include "analysis/ledger.h"
#include "analysis/waiter.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/subcommands.h"
#include "output/view_calls.h"
#include "output/view_report.h"
#include "output/views.h"
#include "symbols/lines.h"

#define MAX_SUGGESTIONS 8
#define MAX_NOTES 10

struct report {
	const struct options *options;
	struct query query;
	struct rules rules;
	uint64_t limit;
	double threshold;
	struct per per;
	double units; /* of work, or 0 */
	json_t *meta; /* of the profile as it was read */
	enum series_id asked, shown;
	struct labels labels;
	struct intern notes; /* on the rows that are shown */
};

/* The flag that asks for one, or NULL. */
static const char *tree_flag(const struct options *options)
{
	return option(options, OPT_TOP_DOWN)  ? "--top-down" :
	       option(options, OPT_BOTTOM_UP) ? "--bottom-up" :
	       option(options, OPT_TREE)      ? "--tree" :
						NULL;
}

static struct error *check_tree_flags(const struct options *options)
{
	if (!tree_flag(options))
		return option(options, OPT_THRESHOLD) ?
			       usage_error(
				       "--threshold is for a tree; add --top-down, --bottom-up or --tree") :
			       NULL;
	if (option(options, OPT_TOP_DOWN) && option(options, OPT_BOTTOM_UP))
		return usage_error("--top-down and --bottom-up are two trees; give one");
	if (option(options, OPT_BY) || option(options, OPT_PER_CPU))
		return usage_error(
			"%s is by function, so it takes no --by or --per-cpu; narrow it with --where",
			tree_flag(options));
	if (option(options, OPT_PER) && !strcmp(tree_flag(options), "--tree"))
		return usage_error(
			"--tree has only shares; use --top-down or --bottom-up with --per");
	return NULL;
}

static const char *default_keys(const struct report *report)
{
	if (report->asked == SERIES_LOCKS)
		return "lock,symbol";
	return report->asked == SERIES_WAITS && is_for_people(report->options) ?
		       "process,state,symbol,class" :
		       "image,symbol";
}

static struct error *read_flags(struct report *report)
{
	const struct options *options = report->options;
	struct query *query = &report->query;
	struct error *err = option_integer(options, OPT_LIMIT, 1, UINT32_MAX, &report->limit);

	query->per_cpu = option(options, OPT_PER_CPU);
	err = err ?: choose_series(&report->asked, options);
	query->relative = option(options, OPT_RELATIVE);
	query->busy = option(options, OPT_NO_IDLE) || option(options, OPT_PER);
	report->threshold = option(options, OPT_TREE) && !is_for_people(options) ? 0 : 1;
	err = err ?: option_number(options, OPT_THRESHOLD, 0, 100, &report->threshold);
	err = err ?: check_tree_flags(options);
	if (!err && option(options, OPT_PER))
		err = per_parse(&report->per, option(options, OPT_PER), false);
	vec_for_each(list, &options->values[OPT_BY])
		err = err ?: query_add_keys(query, *list);
	if (!err && !query->nr_keys)
		err = query_add_keys(query, default_keys(report));
	vec_for_each(text, &options->values[OPT_WHERE])
		err = err ?: query_add_condition(query, *text);
	return err ?: read_rules(&report->rules, options);
}

static void log_gaps(const struct report *report, const struct profile *profile)
{
	const char *part = profile->runs.count > 1 ? "a run in " : "";

	log_missing_keys(profile, &report->query);
	if (profile->format == FORMAT_CLASSIC &&
	    (report->query.per_cpu || query_uses(&report->query, KEY_CPU) ||
	     query_uses(&report->query, KEY_CONTEXT) || query_uses(&report->query, KEY_IRQ) ||
	     query_uses(&report->query, KEY_HOST)))
		log_note("a classic profile has no host, cpu, context or irq; use kprof record");
	if (profile_all_have(profile, KPROF_RUN_STACKS))
		return;
	if (tree_flag(report->options))
		log_note("%s%s has no %s; use kprof record -g", part, profile->origin,
			 profile_all_have(profile, RUN_KERNEL_STACKS) ?
				 "user stacks, so only the kernel's callers" :
				 "stacks, so no callers");
	else if (query_uses(&report->query, KEY_SUBSYSTEM) &&
		 !profile_all_have(profile, RUN_KERNEL_STACKS))
		log_note("without stacks, helpers such as locks and allocators do not count for "
			 "their callers; use kprof record -g");
}

static void suggest_values(struct labels *labels, const struct condition *condition)
{
	const struct query query = { .keys = { condition->key }, .nr_keys = 1 };
	struct grouping grouping;
	struct intern listed = {};
	char *list = NULL;

	grouping_build(&grouping, labels, &query);
	for (size_t i = 0; i < grouping.groups.count && listed.keys.count < MAX_SUGGESTIONS; i++)
		intern_string(&listed, group_value(&grouping, &grouping.groups.items[i], 0).text);
	vec_for_each(text, &listed.keys)
		append(&list, "%s'%s'", list ? ", " : "", (const char *)text->bytes);
	log_note("no %s matches '%s'%s%s", key_name(condition->key), condition->glob,
		 list ? "; the commonest are " : "", list ?: "");
	free(list);
	intern_free(&listed);
	grouping_free(&grouping);
}

static void log_unmatched_conditions(struct report *report)
{
	vec_for_each(condition, &report->query.conditions) {
		struct condition plain = { .key = condition->key, .glob = condition->glob };
		const struct query alone = { .conditions = { .items = &plain, .count = 1 } };
		bool *verdicts = query_judge(&alone, &report->labels, plain.key), any = false;

		for (size_t i = 0; i < report->labels.keys[plain.key].values.count; i++)
			any |= verdicts[i];
		free(verdicts);
		if (!any)
			suggest_values(&report->labels, condition);
	}
}

static void log_selection(struct report *report, const struct selection *selection, size_t rows)
{
	if (selection->weighted)
		log_note("the runs have different periods, so each sample is weighted by its own");
	if (selection->mixed)
		log_warning("the runs count different events, so shares are of samples and not of "
			    "time; report each run alone");
	if (report->query.conditions.count && !rows)
		log_note("--where matches nothing");
	else if (report->query.conditions.count &&
		 (!option(report->options, OPT_TREE) ||
		  selection->matched.samples < selection->all.samples))
		log_line("--where matches %" PRIu64 " of %" PRIu64 " %s (%.2f%%); shares are of %s",
			 selection->matched.samples, selection->all.samples,
			 unit_name(report->labels.series->unit),
			 percent(selection->matched.weight, selection->all.weight),
			 report->query.relative ? "those" : "all of them");
	log_unmatched_conditions(report);
	if (rows > report->limit)
		log_line("showing the first %" PRIu64 " of %zu", report->limit, rows);
}

static void log_once(struct report *report, const char *note)
{
	size_t known = report->notes.keys.count;

	if (!*note || intern_bytes(&report->notes, note, strlen(note)) < known)
		return;
	if (known < MAX_NOTES)
		log_note("%s", note);
	else if (known == MAX_NOTES)
		log_note("more rows lack names; --json gives the reason for each");
}

static void print_result(struct report *report, struct table *table,
			 const struct selection *selection)
{
	json_t *meta = json_copy(report->meta);

	json_object_set_new(meta, "matched", json_integer(selection->matched.samples));
	name_unit(table, report->labels.series->unit);
	print_table(table, meta, report->options);
}

static void print_groups(struct report *report)
{
	struct grouping grouping;
	struct table table = {};

	grouping_build(&grouping, &report->labels, &report->query);
	if (report->shown == SERIES_WAITS && is_for_people(report->options) &&
	    !option(report->options, OPT_BY))
		grouping_put_delays_first(&grouping);
	log_selection(report, &grouping.selection, grouping.groups.count);
	for (size_t row = 0; row < MIN(report->limit, grouping.groups.count); row++)
		for (size_t i = 0; i < report->query.nr_keys; i++)
			log_once(report,
				 group_value(&grouping, &grouping.groups.items[row], i).note);
	view_groups(&table, &grouping, report->limit, report->units);
	print_result(report, &table, &grouping.selection);
	grouping_free(&grouping);
}

static void print_tree(struct report *report)
{
	struct table table = {};
	struct tree tree;

	tree_build(&tree, &report->labels, &report->query);
	tree_prune(&tree, report->threshold);
	log_selection(report, &tree.selection, tree.shown.count);
	for (size_t i = 0; i < MIN(report->limit, tree.shown.count); i++)
		log_once(report, label_value(tree.labels, KEY_SYMBOL, tree.shown.items[i]).note);
	if (!is_for_people(report->options))
		view_tree(&table, &tree, report->limit);
	else
		view_tree_text(&table, &tree, report->limit);
	print_result(report, &table, &tree.selection);
	tree_free(&tree);
}

static void print_calls(struct report *report)
{
	struct table table = {};
	struct calls calls;

	calls_build(&calls, &report->labels, &report->query, option(report->options, OPT_BOTTOM_UP),
		    report->threshold);
	log_selection(report, &calls.selection, calls.all.count);
	for (size_t i = 0; i < MIN(report->limit, calls.all.count); i++)
		log_once(report,
			 label_value(calls.labels, KEY_SYMBOL, calls.all.items[i].symbol).note);
	view_calls(&table, &calls, report->limit, report->units);
	print_result(report, &table, &calls.selection);
	calls_free(&calls);
}

static void describe_units(struct report *report, const struct profile *profile)
{
	double rate = report->units / profile_seconds(profile);
	char *unit = per_text(&report->per);

	log_line("times are for each %s, of %.0f %s: %.0f a second", per_noun(&report->per),
		 report->units, unit, rate);
	json_object_set_new(report->meta, "per",
			    json_pack("{so sf sf}", "unit", json_text(unit), "count", report->units,
				      "per_second", rate));
	free(unit);
}

static void print_once(struct report *report, const struct profile *profile, enum series_id id)
{
	struct series waits = {};
	uint64_t idle_us = 0;

	report->shown = id;
	labels_init(&report->labels, profile, &report->rules);
	if (id != SERIES_SAMPLES) {
		waits = waiting_time(profile, id);
		report->labels.series = &waits;
	}
	if (id == SERIES_WAITS && is_for_people(report->options))
		idle_us = leave_out_idle_sleep(&waits, &report->labels, &report->query);
	if (idle_us)
		log_line(
			"left out %.2f s of sleep by kernel threads, the recorder and threads that never ran; --where state=sleep shows it",
			idle_us / 1e6);
	if (option(report->options, OPT_TOP_DOWN) || option(report->options, OPT_BOTTOM_UP))
		print_calls(report);
	else if (option(report->options, OPT_TREE))
		print_tree(report);
	else
		print_groups(report);
	labels_free(&report->labels);
	vec_free(&waits);
}

static void print_report(struct report *report, struct profile *profile)
{
	const struct options *options = report->options;

	if (query_uses(&report->query, KEY_LINE))
		add_source_lines(profile, option(options, OPT_MAP), &options->search);
	log_gaps(report, profile);
	report->meta = view_meta(profile);
	if (report->units)
		describe_units(report, profile);
	if (report->asked == SERIES_LOCKS || query_uses(&report->query, KEY_LOCK))
		warn_of_unseen_locks(report->meta, profile);
	print_once(report, profile, report->asked);

	/* JSON and CSV hold one table, so there the waits must be asked for. */
	if (option(options, OPT_TREE) && profile_has_waits(profile) &&
	    report->asked == SERIES_SAMPLES && is_for_people(options)) {
		puts("\nTime off the CPU:");
		print_once(report, profile, SERIES_WAITS);
	}
	json_decref(report->meta);
	intern_free(&report->notes);
}

static struct error *run(struct options *options)
{
	struct report report = { .options = options, .limit = UINT32_MAX };
	struct profile profile = {};
	struct error *err;

	if (option(options, OPT_PRINT_RULES)) {
		fputs(default_rules, stdout);
		return NULL;
	}
	err = read_flags(&report) ?: open_profile(&profile, options->operands[0], options);
	err = err ?: require_series(&profile, report.asked);
	if (!err && option(options, OPT_PER))
		err = count_units(&report.per, &profile, SIDE_A, &report.units);
	if (!err)
		print_report(&report, &profile);
	profile_free(&profile);
	rules_free(&report.rules);
	query_free(&report.query);
	return err;
}

const struct subcommand report_command = {
	.name = "report",
	.operands = "[FILE]",
	.summary = "Show where the time went, by program, library, function or subsystem",
	.example = "kprof report --by process,image --where context!=idle",
	.options = { OPT_TIME, OPT_BY, OPT_WHERE, OPT_PER, OPT_RELATIVE, OPT_NO_IDLE, OPT_TREE, OPT_TOP_DOWN, OPT_BOTTOM_UP, OPT_THRESHOLD, OPT_WAITS, OPT_LOCKS, OPT_PER_CPU, OPT_LIMIT, OPT_RULES,
		     OPT_PRINT_RULES, OPT_CPUS, NAMING_OPTIONS, TABLE_OPTIONS },
	.help = {
		[OPT_LIMIT] = "only the first N rows, or functions of --tree",
	},
	.most_operands = 1,
	.run = run,
};
