// SPDX-License-Identifier: GPL-2.0
/* What must hold for any profile, tried on made-up ones. KPROF_SEED=N tries just that one. */
#include "unit.h"

#include <inttypes.h>
#include <math.h>

#include "base/alloc.h"
#include "base/text.h"
#include "made_up.h"
#include "output/classic.h"
#include "output/export.h"
#include "output/view_report.h"
#include "output/view_wall.h"
#include "output/view_work.h"
#include "output/views.h"
#include "profile/merge.h"
#include "format/read.h"
#include "format/saved.h"
#include "format/saved_format.h"

#define MAX_RUNS 3

/* Each of Check's own assertions costs a write even when it passes. */
#define assert_same(a, b)                                                                      \
	do {                                                                                   \
		uint64_t a_ = (a), b_ = (b);                                                   \
		if (a_ != b_)                                                                  \
			ck_abort_msg("%s is %" PRIu64 ", but %s is %" PRIu64, #a, a_, #b, b_); \
	} while (0)

static uint64_t state;
static struct rules rules;

static uint32_t pick(uint32_t limit)
{
	return pick_below(&state, limit);
}

static void for_seeds(uint64_t count, void (*check)(void))
{
	const char *only = getenv("KPROF_SEED");
	uint64_t first = only ? strtoull(only, NULL, 10) : 0;

	assert_ok(rules_add_defaults(&rules));
	for (uint64_t seed = first; seed < first + (only ? 1 : count); seed++) {
		set_context("KPROF_SEED=%" PRIu64, seed);
		state = seed;
		check();
	}
	rules_free(&rules);
}

static void make_up(struct profile *profile, uint32_t runs)
{
	profile_init(profile, "made up");
	while (runs--) {
		struct shape shape = { .hosts = 2, .awkward = true };

		shape.cpus = 1 + pick(4);
		shape.functions = 1 + pick(40);
		shape.tasks = 1 + pick(20);
		shape.samples = 1 + pick(60);
		shape.waits = pick(20);
		shape.depth = 1 + pick(12);
		shape.irqs = pick(5);
		add_made_up_run(profile, &shape, pick(UINT32_MAX));
	}
}

static void print_table(FILE *out, struct table *table)
{
	table_print_csv(out, table);
	table_free(table);
}

/* All that the commands show of a profile. The caller frees it. */
static char *show(const struct profile *profile)
{
	struct query all = { .per_cpu = true },
		     threads = { .keys = { KEY_PROCESS, KEY_THREAD }, .nr_keys = 2 };
	struct table table = {};
	struct grouping grouping;
	struct ledger ledger;
	struct labels labels;
	struct flame flame;
	struct tree tree;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	for (enum key key = 0; key < NR_KEYS; key++)
		all.keys[all.nr_keys++] = key;
	labels_init(&labels, profile, &rules);
	print_classic(out, profile, &(struct classic_style){ .counters = true, .verbose = true });
	grouping_build(&grouping, &labels, &all);
	view_groups(&table, &grouping, SIZE_MAX, 0);
	print_table(out, &table);
	tree_build(&tree, &labels, &all);
	view_tree(&table, &tree, SIZE_MAX);
	print_table(out, &table);
	ledger_build(&ledger, &labels, &threads, true);
	view_ledger(&table, &ledger, SIZE_MAX, false);
	print_table(out, &table);
	flame_build(&flame, &(struct flame_request){ .sides = { &labels }, .query = &all });
	export_html(out,
		    &(struct export){ .series = { &labels }, .filter = &all, .flame = &flame });

	flame_free(&flame);
	ledger_free(&ledger);
	tree_free(&tree);
	grouping_free(&grouping);
	labels_free(&labels);
	fclose(out);
	return text;
}

/* Frees both. */
static void assert_same_text(char *a, char *b)
{
	size_t same = 0;

	while (a[same] && a[same] == b[same])
		same++;
	if (a[same] != b[same]) {
		same -= MIN(same, 60);
		ck_abort_msg("'%.160s' became '%.160s'", a + same, b + same);
	}
	free(a);
	free(b);
}

static void check_round_trip(void)
{
	struct bytes before = {}, after = {};
	struct profile written, read;
	struct input input;

	make_up(&written, 1 + pick(MAX_RUNS));
	assert_ok(saved_write_path(&written, "saved"));
	assert_ok(input_read(&input, "saved"));
	profile_init(&read, written.origin);
	assert_ok(profile_read(&read, input.data, input.size, BYTE_ORDER_DETECT));
	input_free(&input);

	assert_same_text(show(&written), show(&read));
	assert_ok(saved_encode(&written, &before));
	assert_ok(saved_encode(&read, &after));
	assert_same(before.all.count, after.all.count);
	ck_assert(!memcmp(before.all.items, after.all.items, before.all.count));
	vec_free(&before.all);
	vec_free(&after.all);
	profile_free(&written);
	profile_free(&read);
}

TEST(what_is_written_and_read_shows_and_saves_the_same)
{
	for_seeds(30, check_round_trip);
}

static char *fold(struct labels *labels, const struct query *query, const struct flame *flame)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	export_folded(out,
		      &(struct export){ .series = { labels }, .filter = query, .flame = flame });
	fclose(out);
	return text;
}

static void print_groups(FILE *out, struct labels *labels, const struct query *query)
{
	struct grouping grouping;
	struct table table = {};

	grouping_build(&grouping, labels, query);
	view_groups(&table, &grouping, SIZE_MAX, 0);
	/* A kernel function's address is that in the first run. */
	vec_for_each(column, &table.columns)
		if (!strcmp(column->field, "which"))
			column->field = NULL;
	print_table(out, &table);
	grouping_free(&grouping);
}

static void print_calls(FILE *out, const struct tree *tree, const struct tree_function *function)
{
	const char *name = label_value(tree->labels, KEY_SYMBOL, function->symbol).text;

	fprintf(out, "%s %.0f %.0f\n", name, function->self.weight, function->total.weight);
	vec_for_each(call, &function->callers.all)
		fprintf(out, "%s <- %s %.0f\n", name,
			label_value(tree->labels, KEY_SYMBOL, call->other).text,
			call->amount.weight);
	vec_for_each(call, &function->callees.all)
		fprintf(out, "%s -> %s %.0f\n", name,
			label_value(tree->labels, KEY_SYMBOL, call->other).text,
			call->amount.weight);
}

static void print_accounts(FILE *out, const struct ledger *ledger)
{
	vec_for_each(account, &ledger->accounts)
		vec_for_each(entry, &account->entries)
			fprintf(out, "%s %zu %d %s %s %s %lld\n",
				label_value(ledger->labels, KEY_PROCESS, account->values[0]).text,
				account->threads, entry->state, entry->what, entry->wait,
				entry->function, llround(entry->seconds * 1e3));
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Frees the text, and the caller frees the result. */
static char *sorted(char *text)
{
	char *result = xcalloc(strlen(text) + 2, 1), *end = result;
	VEC(char *) lines = {};

	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		vec_push(&lines, line);
	vec_sort(&lines, compare_lines);
	vec_for_each(line, &lines)
		end = stpcpy(stpcpy(end, *line), "\n");
	vec_free(&lines);
	free(text);
	return result;
}

/* The rows of each result, without what names the first run. The caller frees it. */
static char *results(const struct profile *profile)
{
	const struct query processes = { .keys = { KEY_PROCESS }, .nr_keys = 1 };
	struct table table = {};
	struct irq_table irqs;
	struct ledger ledger;
	struct labels labels;
	struct flame flame;
	struct tree tree;
	char *text, *folded;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	labels_init(&labels, profile, &rules);
	for (enum key key = 0; key < NR_KEYS; key++)
		print_groups(out, &labels, &(struct query){ .keys = { key }, .nr_keys = 1 });
	print_classic(out, profile, &(struct classic_style){});
	tree_build(&tree, &labels, &processes);
	vec_for_each(index, &tree.shown)
		print_calls(out, &tree, &tree.functions.items[*index]);
	ledger_build(&ledger, &labels, &processes, true);
	print_accounts(out, &ledger);
	irq_table_build(&irqs, profile, TIMINGS_IRQS);
	view_irqs(&table, profile, &irqs);
	print_table(out, &table);
	table = (struct table){};
	view_work(&table, &labels, SIZE_MAX);
	print_table(out, &table);
	table = (struct table){};
	view_senders(&table, &labels, SIZE_MAX);
	print_table(out, &table);
	flame_build(&flame, &(struct flame_request){ .sides = { &labels }, .query = &processes });
	fputs(folded = fold(&labels, &processes, &flame), out);

	free(folded);
	flame_free(&flame);
	irq_table_free(&irqs);
	ledger_free(&ledger);
	tree_free(&tree);
	labels_free(&labels);
	fclose(out);
	return sorted(text);
}

static char *merged_results(const struct profile *parts, const char *order)
{
	struct profile merged;
	char *text;

	profile_init(&merged, "merged");
	for (; *order; order++)
		assert_ok(profile_merge(&merged, &parts[*order - 'a']));
	text = results(&merged);
	profile_free(&merged);
	return text;
}

static void check_merge_order(void)
{
	static const char *const orders[] = { "acb", "bac", "bca", "cab", "cba" };
	struct profile parts[3];

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		make_up(&parts[i], 1 + pick(2));
	assert_same_text(merged_results(parts, "abc"),
			 merged_results(parts, orders[pick(ARRAY_SIZE(orders))]));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		profile_free(&parts[i]);
}

TEST(the_order_of_a_merge_changes_no_row)
{
	for_seeds(15, check_merge_order);
}

/* A profile, a query, and how many samples that selects, as counted here. */
struct trial {
	struct labels labels;
	struct query query;
	uint64_t expected;
};

static const char *text_of(struct labels *labels, enum key key, const struct sample *sample)
{
	uint32_t value = label_sample(labels, key, sample);

	return label_value(labels, key, value).text;
}

static void check_groups(struct trial *trial)
{
	uint64_t samples = 0, on_cpus = 0;
	struct grouping grouping;
	double weight = 0;

	trial->query.per_cpu = pick(2);
	grouping_build(&grouping, &trial->labels, &trial->query);
	vec_for_each(group, &grouping.groups) {
		samples += group->amount.samples;
		weight += group->amount.weight;
		for (size_t i = 0; i < grouping.cpus.count; i++)
			on_cpus += group->per_cpu[i];
	}
	assert_same(samples, trial->expected);
	assert_same(grouping.selection.matched.samples, trial->expected);
	assert_same(on_cpus, trial->query.per_cpu ? trial->expected : 0);
	if (fabs(weight - grouping.selection.matched.weight) > weight * 1e-12)
		ck_abort_msg("the groups weigh %f of %f", weight,
			     grouping.selection.matched.weight);
	grouping_free(&grouping);
}

static void check_keys_and_pairs(struct trial *trial)
{
	for (enum key first = 0; first < NR_KEYS; first++) {
		for (enum key second = first; second < NR_KEYS; second++) {
			trial->query.keys[0] = first;
			trial->query.keys[1] = second;
			trial->query.nr_keys = first == second ? 1 : 2;
			check_groups(trial);
		}
	}
}

static uint64_t sum_calls(const struct tree_calls *calls)
{
	uint64_t sum = 0;

	vec_for_each(call, &calls->all)
		sum += call->amount.samples;
	return sum;
}

/* There, conditions on image and symbol choose functions, and leave every stack in the tree. */
static void check_tree(struct trial *trial)
{
	uint64_t shown = 0, self = 0, roots = 0;
	struct tree tree;

	tree_build(&tree, &trial->labels, &trial->query);
	vec_for_each(index, &tree.shown)
		shown += tree.functions.items[*index].self.samples;
	vec_for_each(function, &tree.functions) {
		self += function->self.samples;
		roots += function->total.samples - sum_calls(&function->callers);
		assert_same(function->self.samples + sum_calls(&function->callees),
			    function->total.samples);
	}
	assert_same(shown, trial->expected);
	assert_same(self, tree.selection.matched.samples);
	assert_same(roots, tree.selection.matched.samples);
	tree_free(&tree);
}

static void check_flame(struct trial *trial)
{
	uint64_t folded = 0;
	struct flame flame;
	char *text;

	flame_build(&flame,
		    &(struct flame_request){ .sides = { &trial->labels }, .query = &trial->query });
	assert_same(flame.nodes.items[0].total[0].samples, trial->expected);
	vec_for_each(node, &flame.nodes) {
		uint64_t sum = node->self;

		for (uint32_t i = node->child; i != NO_INDEX; i = flame.nodes.items[i].sibling)
			sum += flame.nodes.items[i].total[0].samples;
		assert_same(sum, node->total[0].samples);
	}
	text = fold(&trial->labels, &trial->query, &flame);
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		folded += strtoull(strrchr(line, ' ') ?: "", NULL, 10);
	assert_same(folded, trial->expected);
	free(text);
	flame_free(&flame);
}

static bool has_value(struct labels *labels, const struct condition *condition,
		      const struct sample *sample)
{
	bool found = !strcmp(text_of(labels, condition->key, sample), condition->glob);

	for (uint32_t i = 0; condition->key == KEY_STACK && (!i || i < sample->depth); i++) {
		uint32_t value = label_frame(labels, KEY_STACK, sample, i);
		const char *text = label_value(labels, KEY_STACK, value).text;

		found |= !strcmp(text, condition->glob) ||
			 (strchr(text, ':') && !strcmp(strchr(text, ':') + 1, condition->glob));
	}
	return found;
}

/* With a value, only of the samples that have it for the key, or with negated that do not. */
static void try_query(const struct profile *profile, const struct condition *condition,
		      void (*check)(struct trial *trial))
{
	struct trial trial = {};
	struct labels labels;

	labels_init(&labels, profile, &rules);
	vec_for_each(sample, &profile->samples)
		if (!condition || has_value(&labels, condition, sample) != condition->negated)
			trial.expected += sample->count;
	labels_free(&labels);

	/* Fresh labels, as a command has: they know no value until they are asked. */
	labels_init(&trial.labels, profile, &rules);
	if (condition)
		vec_push(&trial.query.conditions, *condition);
	check(&trial);
	query_free(&trial.query);
	labels_free(&trial.labels);
}

/* Of all samples, and then on both sides of a --where for each of so many keys. */
static void try_queries(uint32_t nr_keys, void (*check)(struct trial *trial))
{
	uint32_t first = pick(NR_KEYS);
	struct profile profile;
	struct labels labels;

	make_up(&profile, 1 + pick(MAX_RUNS));
	labels_init(&labels, &profile, &rules);
	try_query(&profile, NULL, check);
	for (uint32_t i = 0; i < nr_keys; i++) {
		const struct sample *sample = &profile.samples.items[pick(profile.samples.count)];
		struct condition condition = { .key = (first + i) % NR_KEYS };

		condition.glob = text_of(&labels, condition.key, sample);
		try_query(&profile, &condition, check);
		condition.negated = true;
		try_query(&profile, &condition, check);
	}
	labels_free(&labels);
	profile_free(&profile);
}

static void check_grouping_totals(void)
{
	try_queries(1, check_keys_and_pairs);
}

TEST(each_key_and_pair_of_keys_keeps_the_total)
{
	for_seeds(26, check_grouping_totals);
}

static void check_tree_totals(void)
{
	try_queries(NR_KEYS, check_tree);
}

TEST(the_tree_keeps_the_total)
{
	for_seeds(20, check_tree_totals);
}

static void check_flame_totals(void)
{
	try_queries(NR_KEYS, check_flame);
}

TEST(the_flame_graph_and_its_folded_stacks_keep_the_total)
{
	for_seeds(10, check_flame_totals);
}
