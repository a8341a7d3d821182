// SPDX-License-Identifier: GPL-2.0
/* Lays out causes and owners. */
#include "output/view_explain.h"

#include "analysis/group.h"
#include "base/alloc.h"
#include "base/text.h"

void view_causes(struct table *table, const struct causes *causes)
{
	static const struct column columns[] = {
		{ "a_ns", "A-EACH", COLUMN_COST },
		{ "b_ns", "B-EACH", COLUMN_COST },
		{ "delta_ns", "DELTA", COLUMN_COST },
		{ "ci95", "CI95", COLUMN_COST },
		{ "significant", "SIGNIFICANT", COLUMN_FLAG },
		{ "cause", "CAUSE", COLUMN_TEXT },
		{ "what", "WHAT", COLUMN_TEXT },
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vec_for_each(row, &causes->rows) {
		table_add_number(table, row->ns[SIDE_A]);
		table_add_number(table, row->ns[SIDE_B]);
		table_add_number(table, row->delta_ns);
		table_add_number(table, row->ci95);
		table_add_flag(table, row->significant);
		table_add_text(table, cause_name(row->cause));
		table_add_text(table, row->what);
	}
}

static void add_owner(struct table *table, const struct selection *selection, struct amount amount,
		      const char *owner)
{
	double seconds = profile_seconds(selection->profile);

	table_add_count(table, amount.samples);
	table_add_number(table, selection_share(selection, amount));
	table_add_number(table, seconds ? amount.weight * selection->weight_ns / seconds / 1e9 : 0);
	table_add_text(table, owner);
}

void view_owners(struct table *table, struct labels *labels, size_t limit)
{
	const struct column columns[] = {
		{ "samples", "SAMPLES", COLUMN_COUNT },
		{ "percent", "OF BUSY", COLUMN_PERCENT },
		{ "cpus", labels->profile->runs.items[0].period_ns ? "CPUS" : NULL, COLUMN_NUMBER },
		{ "owner", "OWNER", COLUMN_TEXT },
	};
	const struct query query = { { KEY_OWNER }, 1, .busy = true };
	struct grouping grouping;
	struct amount rest = {};

	grouping_build(&grouping, labels, &query);
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vec_for_each(group, &grouping.groups) {
		if (table_rows(table) < limit)
			add_owner(table, &grouping.selection, group->amount,
				  group_value(&grouping, group, 0).text);
		else
			amount_add(&rest, group->amount);
	}
	if (rest.samples)
		add_owner(table, &grouping.selection, rest, "[others]");
	grouping_free(&grouping);
}

char *finding_command(const struct finding *finding, const struct profile *profile)
{
	char *command = xasprintf("kprof %s", finding->next);

	if (profile->stretch.to_ns)
		append(&command, " --time %.3f-%.3f", profile->stretch.from_ns / 1e9,
		       profile->stretch.to_ns / 1e9);
	append_word(&command, profile->origin);
	return command;
}

void view_findings(json_t *array, const struct findings *findings, const struct profile *profile,
		   const char *side)
{
	vec_for_each(finding, &findings->all) {
		char *command = finding_command(finding, profile);

		json_array_append_new(array, json_pack("{ss so so ss*}", "kind", finding->kind,
						       "text", json_text(finding->text), "next",
						       json_text(command), "side", side));
		free(command);
	}
}
