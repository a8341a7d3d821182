// SPDX-License-Identifier: GPL-2.0
/* The table of kprof diff, and the differences in set-up as JSON. */
#include "output/view_diff.h"

static void add_columns(struct table *table, const struct diff *diff)
{
	const enum column_type change = diff->unit_ns ? COLUMN_COST : COLUMN_NUMBER;
	const struct column figures[] = {
		{ "a_cpus", diff->sides[SIDE_A].untimed ? NULL : "A-CPUS", COLUMN_NUMBER },
		{ "b_cpus", diff->sides[SIDE_B].untimed ? NULL : "B-CPUS", COLUMN_NUMBER },
		diff->unit_ns ? (struct column){ "a_ns", "A-EACH", COLUMN_COST } :
				(struct column){ "a_percent", "A", COLUMN_PERCENT },
		diff->unit_ns ? (struct column){ "b_ns", "B-EACH", COLUMN_COST } :
				(struct column){ "b_percent", "B", COLUMN_PERCENT },
		{ diff->unit_ns ? "delta_ns" : "delta", "DELTA", change },
		{ "ci95", "CI95", change },
		{ "significant", "SIGNIFICANT", COLUMN_FLAG },
	};

	table_add_columns(table, figures, ARRAY_SIZE(figures));
	for (size_t i = 0; i < diff->query->nr_keys; i++) {
		enum key key = diff->query->keys[i];
		const struct column column = { key_name(key), key_heading(key), COLUMN_TEXT };

		table_add_columns(table, &column, 1);
	}
}

void view_diff(struct table *table, const struct diff *diff, size_t limit)
{
	double scale = diff->unit_ns ? diff->unit_ns / 100 : 1;

	add_columns(table, diff);
	for (size_t i = 0; i < MIN(limit, diff->rows.count); i++) {
		const struct diff_row *row = &diff->rows.items[i];

		table_add_number(table, row->cpus[SIDE_A]);
		table_add_number(table, row->cpus[SIDE_B]);
		table_add_number(table, scale * row->percent[SIDE_A]);
		table_add_number(table, scale * row->percent[SIDE_B]);
		table_add_number(table, scale * row->delta);
		table_add_number(table, scale * row->ci95);
		table_add_flag(table, row->significant);
		for (size_t key = 0; key < diff->query->nr_keys; key++)
			table_add_text(table, row->texts[key]);
	}
}

static json_t *describe_values(const struct setting *setting, enum side side)
{
	json_t *values = json_array();

	vec_for_each(value, &setting->values[side])
		json_array_append_new(values, json_text(*value));
	return values;
}

json_t *view_differences(const struct setup *setup)
{
	json_t *list = json_array();

	vec_for_each(setting, &setup->settings)
		if (setting_differs(setting))
			json_array_append_new(list, json_pack("{so so so}", "what",
							      json_text(setting->name), "a",
							      describe_values(setting, SIDE_A), "b",
							      describe_values(setting, SIDE_B)));
	return list;
}
