// SPDX-License-Identifier: GPL-2.0
/* So that a deep chain stays on the screen, a call that is the only one shown under another is not indented. */
#include "output/view_calls.h"

#include "base/alloc.h"
#include "profile/limits.h"

#define DEEPEST (PROFILE_MAX_DEPTH + 2)

/* For each call, whether another follows under the same parent. The caller frees them. */
static bool *find_followed(const struct calls *calls)
{
	bool *followed = xcalloc(calls->all.count, sizeof(*followed)), open[DEEPEST] = {};

	for (size_t i = calls->all.count; i--;) {
		uint32_t depth = calls->all.items[i].depth;

		followed[i] = open[depth];
		open[depth] = true;
		open[depth + 1] = false;
	}
	return followed;
}

void view_calls(struct table *table, const struct calls *calls, size_t limit, double units)
{
	const struct column columns[] = {
		{ "depth", NULL, COLUMN_COUNT },
		{ "samples", "SAMPLES", COLUMN_COUNT },
		{ "percent", "TOTAL", COLUMN_PERCENT },
		{ "self_samples", NULL, COLUMN_COUNT },
		{ "self_percent", "SELF", COLUMN_PERCENT },
		{ units ? "ns" : NULL, units ? "EACH" : NULL, COLUMN_COST },
		{ "image", "IMAGE", COLUMN_TEXT },
		{ "symbol", NULL, COLUMN_TEXT },
		{ NULL, "SYMBOL", COLUMN_TEXT },
	};
	const struct selection *selection = &calls->selection;
	bool *followed = find_followed(calls);
	char rails[3 * DEEPEST + 1];
	int widths[DEEPEST] = {}; /* of the rails before a call at each depth */

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < MIN(limit, calls->all.count); i++) {
		const struct call *call = &calls->all.items[i];
		const char *symbol = label_value(calls->labels, KEY_SYMBOL, call->symbol).text;
		bool only = call->depth && call[-1].depth < call->depth && !followed[i];
		int width = widths[call->depth];
		char *line = xasprintf("%.*s%s%s", width, rails,
				       only	   ? "" :
				       followed[i] ? "|- " :
						     "`- ",
				       symbol);

		memcpy(rails + width, followed[i] ? "|  " : "   ", 3);
		widths[call->depth + 1] = width + (only ? 0 : 3);
		table_add_count(table, call->depth);
		table_add_count(table, call->total.samples);
		table_add_number(table, selection_share(selection, call->total));
		table_add_count(table, call->self.samples);
		table_add_number(table, selection_share(selection, call->self));
		table_add_number(table,
				 units ? call->total.weight * selection->weight_ns / units : 0);
		table_add_text(table, label_value(calls->labels, KEY_IMAGE, call->image).text);
		table_add_text(table, symbol);
		table_add_text(table, line);
		free(line);
	}
	free(followed);
}
