// SPDX-License-Identifier: GPL-2.0
/* Lays out the level that is being looked at, less the rows that the filter hides. */
#include "output/view_top.h"

#include <inttypes.h>

#include "analysis/audit.h"
#include "base/alloc.h"
#include "base/text.h"
#include "output/views.h"
#include "analysis/waiter.h"
#include "output/view_calls.h"
#include "output/view_locks.h"
#include "output/view_work.h"

#define LEAST_CALL_PERCENT 1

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
	struct irq_table irqs;

	irq_table_build(&irqs, profile, TIMINGS_IRQS);
	if (view->by_name)
		vec_sort(&irqs.rows, compare_irq_names);
	view_irqs(table, profile, &irqs);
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

static void view_callers(struct table *table, struct labels *labels, const struct top_view *view)
{
	const struct series *all = labels->series;
	struct series within = top_select(labels, view);
	struct calls calls;

	/* cppcheck-suppress autoVariables ; it is put back below */
	labels->series = &within;
	calls_build(&calls, labels, &(struct query){}, true, LEAST_CALL_PERCENT);
	view_calls(table, &calls, SIZE_MAX, 0);
	table_rename(table, "TOTAL", "OF IT");
	calls_free(&calls);
	labels->series = all;
	vec_free(&within);
}

static void view_waits_for_locks(struct table *table, struct labels *labels)
{
	static const struct query query = { { KEY_LOCK, KEY_TYPE, KEY_SITE }, .nr_keys = 3 };
	const struct series *all = labels->series;
	struct series waits = waiting_time(labels->profile, SERIES_LOCKS);
	struct grouping grouping;

	labels->series = &waits;
	grouping_build(&grouping, labels, &query);
	view_locks(table, labels, &grouping, SIZE_MAX);
	grouping_free(&grouping);
	labels->series = all;
	vec_free(&waits);
}

static void view_help(struct table *table)
{
	static const char *const keys[][2] = {
		{ "Enter, Bksp", "go into the chosen row, down to instructions; come back" },
		{ "g", "the callers of the chosen function; needs -g" },
		{ "m f t c", "images, functions, processes, cgroups" },
		{ "o d", "owners, and samples by deferred work; need --work" },
		{ "i k", "the timings of IRQs, and with --work of deferred work" },
		{ "l", "waits for locks; needs --locks" },
		{ "a", "the audit, with its warnings" },
		{ "T", "the total so far, or the last interval" },
		{ "z", "count idle time, or leave it out" },
		{ "s", "sort by name or address, or by samples" },
		{ "/", "only the rows that hold some text" },
		{ "p r", "pause; start the total again" },
		{ "w q", "save the total as a recording; quit" },
	};

	table_add_columns(table,
			  (struct column[]){ { NULL, "KEY", COLUMN_TEXT },
					     { NULL, "WHAT IT SHOWS OR DOES", COLUMN_TEXT } },
			  2);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		table_add_text(table, keys[i][0]);
		table_add_text(table, keys[i][1]);
	}
}

static bool row_holds(const struct table *table, size_t row, const char *text)
{
	for (size_t i = 0; i < table->columns.count; i++)
		if (table->columns.items[i].type == COLUMN_TEXT &&
		    table->columns.items[i].heading &&
		    strcasestr(table_cell(table, row, i).text, text))
			return true;
	return false;
}

static void filter_rows(struct table *table, const char *text)
{
	size_t width = table->columns.count, kept = 0;

	for (size_t row = 0; row < table_rows(table); row++)
		if (row_holds(table, row, text))
			memmove(table->cells.items + kept++ * width,
				table->cells.items + row * width,
				width * sizeof(*table->cells.items));
	table->cells.count = kept * width;
}

void view_top(struct table *table, top_choices *choices, struct labels *labels,
	      const struct top_view *view)
{
	if (view->level == TOP_AUDIT)
		view_audit(table, labels->profile);
	else if (view->level == TOP_HELP)
		view_help(table);
	else if (view->level == TOP_CALLERS)
		view_callers(table, labels, view);
	else if (view->level == TOP_WORK)
		view_work(table, labels, SIZE_MAX);
	else if (view->level == TOP_LOCKS)
		view_waits_for_locks(table, labels);
	else if (view->level == TOP_IRQS)
		view_handlers(table, labels->profile, view);
	else if (view->level == TOP_INSTRUCTIONS)
		view_instructions(table, labels, view);
	else
		view_groups_within(table, choices, labels, view);
	if (view->level > TOP_INSTRUCTIONS)
		filter_rows(table, view->filter);
}
