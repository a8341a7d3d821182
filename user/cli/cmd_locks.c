// SPDX-License-Identifier: GPL-2.0
/* kprof locks: the waits for contended locks, by lock and by the function that asked. */
#include <inttypes.h>

#include "analysis/waiter.h"
#include "base/log.h"
#include "cli/subcommands.h"
#include "output/view_locks.h"
#include "output/views.h"
#include "symbols/lines.h"

static struct error *read_query(struct query *query, const struct options *options)
{
	struct error *err = NULL;

	vec_for_each(list, &options->values[OPT_BY])
		err = err ?: query_add_keys(query, *list);
	if (!err && !query->nr_keys)
		err = query_add_keys(query, "lock,type,site");
	vec_for_each(text, &options->values[OPT_WHERE])
		err = err ?: query_add_condition(query, *text);
	return err;
}

static void log_rows(const struct grouping *grouping, size_t limit)
{
	struct intern notes = {};

	if (!grouping->labels->series->count)
		log_note("no lock was contended");
	else if (!grouping->groups.count)
		log_note("--where matches nothing; 'kprof locks --by KEY' lists a key's values");
	for (size_t row = 0; row < MIN(limit, grouping->groups.count); row++) {
		for (size_t i = 0; i < grouping->query->nr_keys; i++) {
			const char *note =
				group_value(grouping, &grouping->groups.items[row], i).note;
			size_t known = notes.keys.count;

			if (*note && intern_bytes(&notes, &note, sizeof(note)) == known)
				log_note("%s", note);
		}
	}
	intern_free(&notes);
	if (grouping->groups.count > limit)
		log_line("showing the first %zu of %zu", limit, grouping->groups.count);
}

static void print_locks(const struct profile *profile, const struct rules *rules,
			const struct query *query, size_t limit, const struct options *options)
{
	struct series waits = waiting_time(profile, SERIES_LOCKS);
	json_t *meta = view_meta(profile);
	struct grouping grouping;
	struct table table = {};
	struct labels labels;

	warn_of_unseen_locks(meta, profile);
	log_missing_keys(profile, query);
	labels_init(&labels, profile, rules);
	labels.series = &waits;
	grouping_build(&grouping, &labels, query);
	log_rows(&grouping, limit);
	view_locks(&table, &labels, &grouping, limit);
	print_table(&table, meta, options);
	grouping_free(&grouping);
	labels_free(&labels);
	vec_free(&waits);
}

static struct error *run(struct options *options)
{
	struct profile profile = {};
	struct query query = {};
	struct rules rules = {};
	uint64_t limit = UINT32_MAX;
	struct error *err = read_query(&query, options) ?:
				    option_integer(options, OPT_LIMIT, 1, UINT32_MAX, &limit);

	err = err ?: read_rules(&rules, options);
	err = err ?: open_profile(&profile, options->operands[0], options);
	err = err ?: require_series(&profile, SERIES_LOCKS);
	if (!err && query_uses(&query, KEY_LINE))
		add_source_lines(&profile, option(options, OPT_MAP), &options->search);
	if (!err)
		print_locks(&profile, &rules, &query, limit, options);
	profile_free(&profile);
	rules_free(&rules);
	query_free(&query);
	return err;
}

const struct subcommand locks_command = {
	.name = "locks",
	.operands = "[FILE]",
	.summary = "Show which locks were waited for, by whom, and who held them",
	.example = "kprof record --locks -d 10 && kprof locks -n 10",
	.options = { OPT_TIME, OPT_BY, OPT_WHERE, OPT_CPUS, OPT_LIMIT, OPT_RULES, NAMING_OPTIONS, TABLE_OPTIONS },
	.help = {
		[OPT_BY] = "any keys of report (default lock,type,site); class sums instances",
		[OPT_WHERE] = "only these waits, or KEY!=GLOB; may be repeated",
	},
	.most_operands = 1,
	.run = run,
};
