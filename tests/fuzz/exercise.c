// SPDX-License-Identifier: GPL-2.0
/* Takes a profile that a reader accepted through the code that the reader's checks protect. */
#include "analysis/filter.h"
#include "analysis/ledger.h"
#include "analysis/waiter.h"
#include "cli/load.h"
#include "cli/names.h"
#include "fuzz.h"
#include "output/classic.h"
#include "output/export.h"
#include "output/html.h"
#include "output/view_diff.h"
#include "output/view_locks.h"
#include "output/view_report.h"
#include "output/view_wall.h"
#include "output/view_work.h"
#include "output/views.h"
#include "profile/merge.h"
#include "format/read.h"
#include "format/saved_format.h"
#include "output/view_calls.h"
#include "output/view_explain.h"
#include "profile/stretch.h"

static const struct query no_filter;

static uint64_t total_of(const struct series *samples)
{
	uint64_t total = 0;

	vec_for_each(sample, samples)
		total += sample->count;
	return total;
}

/* As kprof merge does. The writer may refuse a profile, but what it writes must read the same. */
static void save_and_read(const struct profile *profile)
{
	struct profile merged, again;
	struct bytes file = {};

	profile_init(&merged, "merged");
	profile_init(&again, "again");
	if (accepted(profile_merge(&merged, profile)) && accepted(saved_encode(&merged, &file))) {
		must_succeed(profile_read(&again, (char *)file.all.items, file.all.count,
					  BYTE_ORDER_DETECT));
		require(again.samples.count == profile->samples.count);
		require(again.locations.count == profile->locations.count);
		require(again.irqs.count == profile->irqs.count);
		require(total_of(&again.samples) == total_of(&profile->samples));
		require(total_of(&again.waits) == total_of(&profile->waits));
	}
	vec_free(&file.all);
	profile_free(&again);
	profile_free(&merged);
}

static void print_and_free(struct table *table, const struct profile *profile)
{
	json_t *meta = view_meta(profile);

	table_print_text(sink, table, 80);
	table_print_json(sink, table, meta);
	table_print_csv(sink, table);
	json_decref(meta);
	table_free(table);
}

static void show_audit(struct labels *labels)
{
	struct table status = {}, handlers = {}, work = {}, senders = {};
	struct irq_table irqs;

	print_classic(sink, labels->profile, &(struct classic_style){ .counters = true });
	print_classic(sink, labels->profile, &(struct classic_style){ true, true, false, true });
	if (labels->profile->format == FORMAT_CLASSIC)
		return;
	view_status(&status, labels->profile);
	print_and_free(&status, labels->profile);
	irq_table_build(&irqs, labels->profile, TIMINGS_IRQS);
	view_irqs(&handlers, labels->profile, &irqs);
	print_and_free(&handlers, labels->profile);
	irq_table_free(&irqs);
	view_work(&work, labels, SIZE_MAX);
	print_and_free(&work, labels->profile);
	view_senders(&senders, labels, SIZE_MAX);
	print_and_free(&senders, labels->profile);
}

static void show_groups(struct labels *labels)
{
	struct query query = { .nr_keys = NR_KEYS, .per_cpu = true };
	struct grouping grouping;
	struct table table = {};
	uint64_t total = 0;

	for (enum key key = 0; key < NR_KEYS; key++)
		query.keys[key] = key;
	grouping_build(&grouping, labels, &query);
	vec_for_each(group, &grouping.groups)
		total += group->amount.samples;
	require(total == total_of(labels->series));
	view_groups(&table, &grouping, UINT32_MAX, 0);
	print_and_free(&table, labels->profile);
	grouping_free(&grouping);
}

static void show_locks(struct labels *labels)
{
	const struct query query = { { KEY_LOCK, KEY_SITE }, .nr_keys = 2 };
	struct grouping grouping;
	struct table table = {};

	grouping_build(&grouping, labels, &query);
	view_locks(&table, labels, &grouping, UINT32_MAX);
	print_and_free(&table, labels->profile);
	grouping_free(&grouping);
}

static void show_waits(struct labels *labels)
{
	struct table table = {};
	struct chains chains;

	for (enum series_id id = SERIES_WAITS; id < NR_SERIES; id++) {
		struct series waits = waiting_time(labels->profile, id);

		labels->series = &waits;
		show_groups(labels);
		if (id == SERIES_LOCKS)
			show_locks(labels);
		vec_free(&waits);
	}
	chains_build(&chains, labels, &no_filter, true, 4);
	view_chains(&table, &chains, true);
	print_and_free(&table, labels->profile);
	chains_free(&chains);
	labels->series = &labels->profile->samples;
}

static void show_latency(struct labels *labels)
{
	struct latency_table latencies;
	struct table table = {};

	latency_table_build(&latencies, labels);
	view_latency(&table, labels, &latencies, UINT32_MAX);
	print_and_free(&table, labels->profile);
	latency_table_free(&latencies);
}

static void show_tree(struct labels *labels)
{
	struct table data = {}, text = {};
	struct tree tree;

	tree_build(&tree, labels, &no_filter);
	view_tree(&data, &tree, 4);
	print_and_free(&data, labels->profile);
	view_tree_text(&text, &tree, 4);
	print_and_free(&text, labels->profile);
	tree_free(&tree);
}

static void show_ledger(struct labels *labels)
{
	const struct query query = { { KEY_PROCESS, KEY_THREAD }, .nr_keys = 2 };
	struct table table = {};
	struct ledger ledger;

	if (!profile_has_waits(labels->profile))
		return;
	ledger_build(&ledger, labels, &query, true);
	free(ledger_summary(&ledger));
	view_ledger(&table, &ledger, UINT32_MAX, true);
	print_and_free(&table, labels->profile);
	ledger_free(&ledger);
}

static void show_exports(struct labels *labels)
{
	struct flame flame;
	const struct export export = { .series = { labels },
				       .filter = &no_filter,
				       .flame = &flame };

	flame_build(&flame, &(struct flame_request){ .sides = { labels }, .query = &no_filter });
	export_folded(sink, &export);
	export_svg(sink, &export);
	export_html(sink, &export);
	flame_free(&flame);
}

static void show_diff(struct labels *labels)
{
	const struct query query = { { KEY_IMAGE, KEY_SYMBOL }, .nr_keys = 2 };
	struct diff diff = { .query = &query };
	struct setup setup = {};
	struct table table = {};

	if (accepted(diff_add(&diff, SIDE_A, labels, 0) ?: diff_add(&diff, SIDE_B, labels, 0))) {
		setup_add(&setup, SIDE_A, labels->profile);
		setup_add(&setup, SIDE_B, labels->profile);
		json_decref(view_differences(&setup));
		diff_judge(&diff, 0);
		view_diff(&table, &diff, UINT32_MAX);
		must_succeed(html_write_diff(sink, labels, labels, &table, &no_filter, NULL));
		print_and_free(&table, labels->profile);
	}
	setup_free(&setup);
	diff_free(&diff);
}

static void show_explanation(struct labels *labels)
{
	const struct profile *profile = labels->profile;
	struct per per = per_choose(&profile, 1);
	struct table table = {}, tree = {};
	struct causes causes = {};
	struct calls calls;
	double units;

	calls_build(&calls, labels, &no_filter, true, 0);
	view_calls(&tree, &calls, UINT32_MAX, 0);
	print_and_free(&tree, profile);
	calls_free(&calls);
	if (!accepted(per_count(&per, profile, SIDE_A, &units)))
		return;
	vec_for_each(run, &profile->runs)
		if (!run->period_ns)
			return;
	causes_add(&causes, SIDE_A, labels, units);
	causes_add(&causes, SIDE_B, labels, 2 * units);
	causes_judge(&causes);
	view_causes(&table, &causes);
	print_and_free(&table, profile);
	causes_free(&causes);
}

static void (*const views[])(struct labels *labels) = {
	show_audit,   show_groups, show_tree,	 show_ledger,
	show_exports, show_diff,   show_latency, show_explanation,
};

/* One of each type. Matching the default rules would take a good part of each execution. */
static const struct rules *few_rules(void)
{
	static char text[] = "entry irq handle_*\nhelper lib copy a*\nnet send b* nic:*";
	static struct rules rules;

	if (!rules.all.count)
		must_succeed(rules_add(
			&rules, &(struct input){ .data = text, .size = strlen(text) }, "rules"));
	return &rules;
}

static void show(const struct profile *profile, void (*view)(struct labels *labels))
{
	struct labels labels;

	labels_init(&labels, profile, few_rules());
	view(&labels);
	labels_free(&labels);
}

static bool name_from(struct profile *profile, const char *map)
{
	const struct name_options names = { .map = map, .root = "", .unsampled = true };

	return accepted(name_profile(profile, &names));
}

void exercise_profile(struct profile *profile, const char *map)
{
	const struct cpulist first_cpus = { { 0x0f } };

	save_and_read(profile);
	if (!name_from(profile, as_file(map, strlen(map))) &&
	    (profile->format == FORMAT_CLASSIC || !name_from(profile, NULL)))
		return;
	log_audit(profile, IN_BRIEF);
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		show(profile, views[i]);
	if (accepted(profile_cut(profile, (struct stretch){ 1000, 500000000 }))) {
		save_and_read(profile);
		show(profile, show_exports);
	}
	if (accepted(filter_cpus(profile, &first_cpus)))
		log_audit(profile, IN_BRIEF);
	if (profile_has_waits(profile))
		show(profile, show_waits);
}
