// SPDX-License-Identifier: GPL-2.0
/* Groups a live profile by the level that is being looked at. */
#include "output/view_top.h"

#include <inttypes.h>

#include "analysis/audit.h"
#include "base/alloc.h"
#include "base/text.h"
#include "output/views.h"

static const enum key level_keys[TOP_INSTRUCTIONS] = { KEY_PROCESS, KEY_IMAGE, KEY_SYMBOL };

struct row {
	uint64_t samples;
	struct top_choice choice;
	const char *name;
};

typedef VEC(struct row) row_list;

static const char *text_of(struct labels *labels, enum top_level level, const struct sample *sample)
{
	uint32_t value = label_sample(labels, level_keys[level], sample);

	return label_value(labels, level_keys[level], value).text;
}

static const struct location *leaf_of(const struct profile *profile, const struct sample *sample)
{
	return sample->depth ? &profile->locations.items[profile->frames.items[sample->frames]] :
			       NULL;
}

static bool is_counted(const struct top_view *view, const struct sample *sample)
{
	return view->idle || sample->context != KPROF_CONTEXT_IDLE;
}

static bool is_within(struct labels *labels, const struct top_view *view,
		      const struct sample *sample)
{
	for (enum top_level level = 0; level < TOP_INSTRUCTIONS; level++)
		if (view->within[level] &&
		    strcmp(view->within[level], text_of(labels, level, sample)))
			return false;
	return is_counted(view, sample);
}

static void add_to_row(row_list *rows, struct intern *seen, struct labels *labels,
		       const struct top_view *view, const struct sample *sample)
{
	const struct location *leaf = leaf_of(labels->profile, sample);
	uint32_t value = label_sample(labels, level_keys[view->level], sample);
	uint32_t index = intern_bytes(seen, &value, sizeof(value));

	if (index == rows->count) {
		struct row row = { .choice.function = leaf ? leaf->function : NO_INDEX };

		memcpy(row.choice.within, view->within, sizeof(view->within));
		if (view->level == TOP_FUNCTIONS)
			row.choice.within[TOP_IMAGES] = text_of(labels, TOP_IMAGES, sample);
		row.name = row.choice.within[view->level] = text_of(labels, view->level, sample);
		vec_push(rows, row);
	}
	rows->items[index].samples += sample->count;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct row *)left)->name, ((const struct row *)right)->name);
}

static int compare_samples(const void *left, const void *right)
{
	return COMPARE(((const struct row *)right)->samples, ((const struct row *)left)->samples) ?:
		       compare_names(left, right);
}

static void view_groups_within(struct table *table, top_choices *choices, struct labels *labels,
			       const struct top_view *view)
{
	const struct column columns[] = {
		{ NULL, "SAMPLES", COLUMN_COUNT },
		{ NULL, view->idle ? "OF ALL" : "OF BUSY", COLUMN_PERCENT },
		{ NULL, view->level == TOP_FUNCTIONS ? "IMAGE" : NULL, COLUMN_TEXT },
		{ NULL, key_heading(level_keys[view->level]), COLUMN_TEXT },
	};
	struct intern seen = {};
	row_list rows = {};
	uint64_t total = 0;

	vec_for_each(sample, &labels->profile->samples) {
		total += is_counted(view, sample) ? sample->count : 0;
		if (is_within(labels, view, sample))
			add_to_row(&rows, &seen, labels, view, sample);
	}
	vec_sort(&rows, view->by_name ? compare_names : compare_samples);
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vec_for_each(row, &rows) {
		const char *image =
			view->level == TOP_FUNCTIONS ? row->choice.within[TOP_IMAGES] : "";

		if (!strcasestr(row->name, view->filter) && !strcasestr(image, view->filter))
			continue;
		table_add_count(table, row->samples);
		table_add_number(table, percent(row->samples, total));
		table_add_text(table, image);
		table_add_text(table, row->name);
		vec_push(choices, row->choice);
	}
	vec_free(&rows);
	intern_free(&seen);
}

struct spot {
	uint64_t address; /* UINT64_MAX for the charged samples */
	uint64_t samples;
	const char *text;
};

typedef VEC(struct spot) spot_list;

static struct spot *spot_at(spot_list *spots, struct intern *seen, uint64_t address,
			    const char *text)
{
	uint32_t index = intern_bytes(seen, &address, sizeof(address));

	if (index == spots->count)
		vec_push(spots, (struct spot){ address, 0, text });
	return &spots->items[index];
}

static int compare_addresses(const void *left, const void *right)
{
	return COMPARE(((const struct spot *)left)->address, ((const struct spot *)right)->address);
}

static int compare_spots(const void *left, const void *right)
{
	return COMPARE(((const struct spot *)right)->samples, ((const struct spot *)left)->samples) ?:
		       compare_addresses(left, right);
}

static uint64_t count_spots(spot_list *spots, struct labels *labels, const struct top_view *view)
{
	struct intern seen = {};
	uint64_t total = 0;

	vec_for_each(instruction, view->code)
		spot_at(spots, &seen, instruction->address, instruction->text);
	vec_for_each(sample, &labels->profile->samples) {
		const struct location *leaf = leaf_of(labels->profile, sample);
		bool charged = sample->kind == KPROF_KIND_CHARGED;

		if (!leaf || leaf->function != view->function || !is_within(labels, view, sample))
			continue;
		spot_at(spots, &seen, charged ? UINT64_MAX : leaf->address,
			charged ? "[charged to the whole handler]" : "")
			->samples += sample->count;
		total += sample->count;
	}
	intern_free(&seen);
	return total;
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
	spot_list spots = {};
	uint64_t total = count_spots(&spots, labels, view);

	vec_sort(&spots, view->by_name ? compare_addresses : compare_spots);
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

	irq_table_build(&irqs, profile);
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
