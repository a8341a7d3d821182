// SPDX-License-Identifier: GPL-2.0
/* The tables of kprof report: groups, and callers and callees. */
#include "output/view_report.h"

#include "analysis/audit.h"
#include "base/alloc.h"
#include "base/text.h"
#include "profile/lengths.h"

static void add_column(struct table *table, const char *field, const char *heading,
		       enum column_type type)
{
	table_add_columns(table, &(struct column){ field, heading, type }, 1);
}

static bool has_lengths(const struct labels *labels)
{
	return labels->series->unit == UNIT_NANOSECONDS ||
	       (labels->series->unit == UNIT_MICROSECONDS &&
		profile_all_have(labels->profile, KPROF_RUN_WAKERS));
}

static void add_group_columns(struct table *table, const struct grouping *grouping, bool ambiguous,
			      double units)
{
	const struct query *query = grouping->query;

	add_column(table, "samples", "SAMPLES", COLUMN_COUNT);
	add_column(table, "percent", "PERCENT", COLUMN_PERCENT);
	add_column(table, "cumulative", "CUMUL", COLUMN_PERCENT);
	if (units)
		add_column(table, "ns", "EACH", COLUMN_COST);
	if (has_lengths(grouping->labels)) {
		add_column(table, "count", "COUNT", COLUMN_COUNT);
		add_column(table, "p99_ns", "P99", COLUMN_NANOSECONDS);
		add_column(table, "max_ns", "MAX", COLUMN_NANOSECONDS);
	}
	vec_for_each(cpu, &grouping->cpus) {
		char field[CELL_TEXT_SIZE], heading[CELL_TEXT_SIZE];

		snprintf(field, sizeof(field), "cpu%u", *cpu);
		snprintf(heading, sizeof(heading), "CPU%u", *cpu);
		add_column(table, field, heading, COLUMN_COUNT);
	}
	for (size_t i = 0; i < query->nr_keys; i++)
		add_column(table, key_name(query->keys[i]), key_heading(query->keys[i]),
			   COLUMN_TEXT);
	add_column(table, "which", ambiguous ? "WHICH" : NULL, COLUMN_TEXT);
	add_column(table, "note", NULL, COLUMN_TEXT);
}

/* What the margin of a share follows from, when many periods were missed. */
struct doubt {
	double variance, ns;
	uint64_t samples;
};

static bool find_doubt(struct doubt *doubt, const struct labels *labels)
{
	const struct profile *profile = labels->profile;
	struct audit audit;

	if (!stalls_matter(profile) || labels->series->unit != UNIT_SAMPLES)
		return false;
	audit_profile(&audit, profile);
	*doubt = (struct doubt){ stalls_variance(profile), audit.ns, audit.samples };
	audit_free(&audit);
	return true;
}

static void add_once(char **list, const char *item)
{
	if (*item && !(*list && strstr(*list, item)))
		append(list, "%s%s", *list ? "; " : "", item);
}

static void add_values(struct table *table, const struct grouping *grouping,
		       const struct group *group)
{
	char *which = NULL, *note = NULL;

	for (size_t i = 0; i < grouping->query->nr_keys; i++) {
		struct value value = group_value(grouping, group, i);

		table_add_text(table, value.text);
		add_once(&note, value.note);
		if (group->ambiguous)
			add_once(&which, value.which);
	}
	table_add_text(table, which ?: "");
	table_add_text(table, note ?: "");
	free(which);
	free(note);
}

void view_groups(struct table *table, const struct grouping *grouping, size_t limit, double units)
{
	size_t count = MIN(limit, grouping->groups.count);
	struct amount so_far = {};
	bool ambiguous = false;
	struct doubt doubt;
	bool doubtful = find_doubt(&doubt, grouping->labels);

	for (size_t i = 0; i < count; i++)
		ambiguous |= grouping->groups.items[i].ambiguous;
	add_group_columns(table, grouping, ambiguous, units);
	if (doubtful)
		add_column(table, "ci95", "+/-", COLUMN_PERCENT);
	for (size_t i = 0; i < count; i++) {
		const struct group *group = &grouping->groups.items[i];

		amount_add(&so_far, group->amount);
		table_add_count(table, group->amount.samples);
		table_add_number(table, selection_share(&grouping->selection, group->amount));
		table_add_number(table, selection_share(&grouping->selection, so_far));
		if (units)
			table_add_number(table, group->amount.weight *
							grouping->selection.weight_ns / units);
		if (has_lengths(grouping->labels)) {
			table_add_count(table, group->lengths.count);
			table_add_count(table, lengths_p99_ns(&group->lengths));
			table_add_count(table, group->lengths.max_ns);
		}
		for (size_t cpu = 0; cpu < grouping->cpus.count; cpu++)
			table_add_count(table, group->per_cpu[cpu]);
		add_values(table, grouping, group);
		if (doubtful)
			table_add_number(table,
					 stalls_margin(doubt.variance, doubt.ns, doubt.samples,
						       selection_share(&grouping->selection,
								       group->amount)));
	}
}

const char *unit_name(enum series_unit unit)
{
	static const char *const names[] = { [UNIT_SAMPLES] = "samples",
					     [UNIT_NANOSECONDS] = "nanoseconds",
					     [UNIT_MICROSECONDS] = "microseconds" };

	return names[unit];
}

void name_unit(struct table *table, enum series_unit unit)
{
	bool nano = unit == UNIT_NANOSECONDS;

	if (unit == UNIT_SAMPLES)
		return;
	table_rename(table, "samples", unit_name(unit));
	table_rename(table, "self_samples", nano ? "self_nanoseconds" : "self_microseconds");
	table_rename(table, "SAMPLES", nano ? "NANOSECONDS" : "MICROSECONDS");
}

enum relation {
	CALLER,
	FUNCTION,
	CALLEE,
	NR_RELATIONS
};

/* The table's copies of a function's text, which is in a row for each of its calls. */
struct kept_names {
	const char *image, *symbols[NR_RELATIONS];
};

struct tree_row {
	size_t rank;
	enum relation relation;
	const struct tree_function *subject, *function;
	struct amount amount;
	struct kept_names *kept; /* by function; NULL in each until it is needed */
};

typedef void add_row_fn(struct table *table, const struct tree *tree, struct tree_row row);

static void add_calls(struct table *table, const struct tree *tree, struct tree_row row,
		      enum relation relation, add_row_fn *add_row)
{
	const struct tree_calls *calls =
		relation == CALLER ? &row.subject->callers : &row.subject->callees;

	row.relation = relation;
	vec_for_each(call, &calls->all) {
		row.function = &tree->functions.items[call->other];
		row.amount = call->amount;
		add_row(table, tree, row);
	}
}

static void add_tree_rows(struct table *table, const struct tree *tree, size_t limit,
			  add_row_fn *add_row)
{
	struct kept_names *kept = xcalloc(tree->functions.count, sizeof(*kept));

	for (size_t i = 0; i < MIN(limit, tree->shown.count); i++) {
		const struct tree_function *function = &tree->functions.items[tree->shown.items[i]];
		struct tree_row row = {
			i + 1, FUNCTION, function, function, function->total, kept
		};

		add_row(table, tree, row);
		add_calls(table, tree, row, CALLER, add_row);
		add_calls(table, tree, row, CALLEE, add_row);
	}
	free(kept);
}

static void add_data_row(struct table *table, const struct tree *tree, struct tree_row row)
{
	static const char *const relations[] = { "caller", "function", "callee" };
	struct value symbol = label_value(tree->labels, KEY_SYMBOL, row.function->symbol);
	struct amount self = row.relation == FUNCTION ? row.function->self : (struct amount){};

	table_add_count(table, row.rank);
	table_add_text(table, label_value(tree->labels, KEY_SYMBOL, row.subject->symbol).text);
	table_add_text(table, relations[row.relation]);
	table_add_text(table, label_value(tree->labels, KEY_IMAGE, row.function->image).text);
	table_add_text(table, symbol.text);
	table_add_count(table, row.amount.samples);
	table_add_number(table, selection_share(&tree->selection, row.amount));
	table_add_count(table, self.samples);
	table_add_number(table, selection_share(&tree->selection, self));
	table_add_text(table, symbol.which);
	table_add_text(table, symbol.note);
}

void view_tree(struct table *table, const struct tree *tree, size_t limit)
{
	static const struct column columns[] = {
		{ "rank", NULL, COLUMN_COUNT },
		{ "function", NULL, COLUMN_TEXT },
		{ "relation", NULL, COLUMN_TEXT },
		{ "image", NULL, COLUMN_TEXT },
		{ "symbol", NULL, COLUMN_TEXT },
		{ "samples", NULL, COLUMN_COUNT },
		{ "percent", NULL, COLUMN_PERCENT },
		{ "self_samples", NULL, COLUMN_COUNT },
		{ "self_percent", NULL, COLUMN_PERCENT },
		{ "which", NULL, COLUMN_TEXT },
		{ "note", NULL, COLUMN_TEXT },
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	add_tree_rows(table, tree, limit, add_data_row);
}

static void keep_names(struct table *table, const struct tree *tree,
		       const struct tree_function *function, struct kept_names *kept)
{
	static const char *const leads[] = { "    <- ", "", "    -> " };

	kept->image = table_keep(table, label_value(tree->labels, KEY_IMAGE, function->image).text);
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		char *symbol =
			xasprintf("%s%s", leads[relation],
				  label_value(tree->labels, KEY_SYMBOL, function->symbol).text);

		kept->symbols[relation] = table_keep(table, symbol);
		free(symbol);
	}
}

static void add_text_row(struct table *table, const struct tree *tree, struct tree_row row)
{
	struct kept_names *kept = &row.kept[row.function - tree->functions.items];
	char self[CELL_TEXT_SIZE] = " ";

	if (!kept->image)
		keep_names(table, tree, row.function, kept);
	if (row.relation == FUNCTION)
		snprintf(self, sizeof(self), "%6.2f%%",
			 selection_share(&tree->selection, row.function->self));
	table_add_count(table, row.amount.samples);
	table_add_number(table, selection_share(&tree->selection, row.amount));
	table_add_text(table, self);
	table_add_kept(table, kept->image);
	table_add_kept(table, kept->symbols[row.relation]);
}

void view_tree_text(struct table *table, const struct tree *tree, size_t limit)
{
	static const struct column columns[] = {
		{ NULL, "SAMPLES", COLUMN_COUNT },
		{ NULL, "TOTAL", COLUMN_PERCENT },
		{ NULL, "   SELF", COLUMN_TEXT },
		{ NULL, "IMAGE", COLUMN_TEXT },
		{ NULL, "SYMBOL, <- CALLER, -> CALLEE", COLUMN_TEXT },
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	add_tree_rows(table, tree, limit, add_text_row);
}
