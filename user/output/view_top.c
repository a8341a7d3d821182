// SPDX-License-Identifier: GPL-2.0
/* Lays out the level that is being looked at, less the rows that the filter hides. */
#include "output/view_top.h"

#include <inttypes.h>

#include "analysis/audit.h"
#include "base/alloc.h"
#include "base/text.h"
#include "output/views.h"

static void view_groups_within(struct table *table, top_choices *choices, struct labels *labels,
			       const struct top_view *view)
{
	const struct column columns[] = {
		{ NULL, "SAMPLES", COLUMN_COUNT },
		{ NULL, view->idle ? "OF ALL" : "OF BUSY", COLUMN_PERCENT },
		{ NULL, view->level == TOP_FUNCTIONS ? "IMAGE" : NULL, COLUMN_TEXT },
		{ NULL, key_heading(top_level_key(view, view->level)), COLUMN_TEXT },
	};
	top_rows rows = {};
	double total = top_count_rows(&rows, labels, view);

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vec_for_each(row, &rows) {
		const char *image =
			view->level == TOP_FUNCTIONS ? row->choice.within[TOP_IMAGES] : "";

		if (!strcasestr(row->name, view->filter) && !strcasestr(image, view->filter))
			continue;
		table_add_count(table, row->samples);
		table_add_number(table, percent(row->periods, total));
		table_add_text(table, image);
		table_add_text(table, row->name);
		vec_push(choices, row->choice);
	}
	vec_free(&rows);
}

static void view_instructions(struct table *table, struct labels *labels,
			      const struct top_view *view)
{
	static const struct column columns[] = {
		{ NULL, "SAMPLES", COLUMN_COUNT },
		{ NULL, "OF IT", COLUMN_PERCENT },
		{ NULL, "ADDRESS", COLUMN_TEXT },
		{ NULL, "INSTRUCTION", COLUMN_TEXT },
	};
	top_spots spots = {};
	uint64_t total = top_count_spots(&spots, labels, view);

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vec_for_each(spot, &spots) {
		char address[CELL_TEXT_SIZE] = "";

		if (!strcasestr(spot->text, view->filter))
			continue;
		if (spot->address != UINT64_MAX)
			snprintf(address, sizeof(address), "%" PRIx64, spot->address);
		table_add_count(table, spot->samples);
		table_add_number(table, percent(spot->samples, total));
		table_add_text(table, address);
		table_add_text(table, spot->text);
	}
	vec_free(&spots);
}

static int compare_irq_names(const void *left, const void *right)
{
	const struct irq_row *a = left, *b = right;

	return strcmp(a->stat.name, b->stat.name) ?: COMPARE(a->stat.cpu, b->stat.cpu);
}

static void view_handlers(struct table *table, const struct profile *profile,
			  const struct top_view *view)
{
	struct irq_table irqs, shown = {};

	irq_table_build(&irqs, profile, TIMINGS_IRQS);
	vec_for_each(row, &irqs.rows)
		if (strcasestr(row->stat.name, view->filter) ||
		    strcasestr(row->handler, view->filter))
			vec_push(&shown.rows, *row);
	if (view->by_name)
		vec_sort(&shown.rows, compare_irq_names);
	view_irqs(table, profile, &shown);
	vec_free(&shown.rows);
	irq_table_free(&irqs);
}

/* A line for each clause, since a table's rows do not wrap. */
static void add_clauses(struct table *table, char *text)
{
	for (const char *lead = ""; text; lead = "    ") {
		char *colon = strstr(text, ": "), *semicolon = strstr(text, "; ");
		char *end = colon && (!semicolon || colon < semicolon) ? colon + 1 :
			    semicolon				       ? semicolon + 1 :
									 NULL;
		char *line = xasprintf("%s%.*s", lead,
				       (int)(end ? (size_t)(end - text) : strlen(text)), text);

		table_add_text(table, line);
		free(line);
		text = end ? end + 1 : NULL;
	}
}

static void view_audit(struct table *table, const struct profile *profile)
{
	struct audit audit;

	audit_profile(&audit, profile);
	table_add_columns(table,
			  &(struct column){ NULL, "WHAT WAS SAMPLED, AND ANY REASON TO DOUBT IT",
					    COLUMN_TEXT },
			  1);
	add_clauses(table, audit.summary);
	vec_for_each(warning, &audit.warnings)
		add_clauses(table, *warning);
	audit_free(&audit);
}

void view_top(struct table *table, top_choices *choices, struct labels *labels,
	      const struct top_view *view)
{
	if (view->level == TOP_AUDIT)
		view_audit(table, labels->profile);
	else if (view->level == TOP_IRQS)
		view_handlers(table, labels->profile, view);
	else if (view->level == TOP_INSTRUCTIONS)
		view_instructions(table, labels, view);
	else
		view_groups_within(table, choices, labels, view);
}
