// SPDX-License-Identifier: GPL-2.0
/* Lays out a row for each spot. In the listing, a source line heads its instructions. */
#include "output/view_annotate.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/text.h"

#define FIGURES_WIDTH 25

static const struct column columns[] = {
	{ "image", NULL, COLUMN_TEXT },	     { "symbol", NULL, COLUMN_TEXT },
	{ "start", NULL, COLUMN_TEXT },	     { "run", NULL, COLUMN_TEXT },
	{ "type", NULL, COLUMN_TEXT },	     { "address", NULL, COLUMN_TEXT },
	{ "samples", NULL, COLUMN_COUNT },   { "late", NULL, COLUMN_COUNT },
	{ "percent", NULL, COLUMN_PERCENT }, { "instruction", NULL, COLUMN_TEXT },
	{ "line", NULL, COLUMN_TEXT },	     { "source", NULL, COLUMN_TEXT },
};

static const struct {
	const char *name, *explanation;
} types[] = {
	[SPOT_CHARGED] = { "charged", "(charged to this handler, on no instruction)" },
	[SPOT_INSTRUCTION] = { "instruction", "" },
	[SPOT_STRAY] = { "stray", "(no instruction of the function starts here in the file)" },
};

static void add_owned(struct table *table, char *text)
{
	table_add_text(table, text);
	free(text);
}

/* As the key "line" has it, or "". The caller frees it. */
static char *source_of(const struct profile *profile, const struct spot *spot)
{
	const struct location *location;
	const struct source_line *line;

	if (spot->location == NO_INDEX || !profile->locations.items[spot->location].nr_lines)
		return xstrdup("");
	location = &profile->locations.items[spot->location];
	line = &profile->lines.items[location->lines];
	if (location->nr_lines > 1 && *line->function)
		return xasprintf("%s:%u (%s)", line->file, line->line, line->function);
	return xasprintf("%s:%u", line->file, line->line);
}

static void add_row(struct table *table, const struct profile *profile,
		    const struct annotation *annotation, const struct spot *spot)
{
	const struct function *function = &profile->functions.items[annotation->function];
	const struct image *image = &profile->images.items[function->image];

	table_add_text(table, image->name);
	table_add_text(table, function->name);
	add_owned(table, xasprintf("0x%" PRIx64, function->start));
	table_add_id(table, image->run + 1);
	table_add_text(table, types[spot->type].name);
	add_owned(table, spot->type == SPOT_CHARGED ?
				 xstrdup("") :
				 xasprintf("0x%" PRIx64, function->start + spot->offset));
	table_add_count(table, spot->amount.samples);
	table_add_count(table, spot->late);
	table_add_number(table, percent(spot->amount.weight, annotation->amount.weight));
	table_add_text(table, spot->text);
	add_owned(table, source_of(profile, spot));
	table_add_text(table, spot->source ?: "");
}

void view_annotations(struct table *table, const struct profile *profile,
		      const annotation_list *list)
{
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vec_for_each(annotation, list)
		vec_for_each(spot, &annotation->spots)
			if (!spot->cold)
				add_row(table, profile, annotation, spot);
}

static void PRINTF_LIKE(2, 3) print_line(FILE *out, const char *format, ...)
{
	char *text, *safe;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	safe = safe_text(text);
	fprintf(out, "%s\n", safe);
	free(safe);
	free(text);
}

static void format_figures(char figures[CELL_TEXT_SIZE], const struct annotation *annotation,
			   const struct spot *spot)
{
	*figures = '\0';
	if (spot->amount.samples)
		snprintf(figures, CELL_TEXT_SIZE, "%7" PRIu64 " %7.2f%%", spot->amount.samples,
			 percent(spot->amount.weight, annotation->amount.weight));
}

static void print_spot(FILE *out, const struct annotation *annotation, const struct spot *spot)
{
	char figures[CELL_TEXT_SIZE], offset[CELL_TEXT_SIZE] = "", late[CELL_TEXT_SIZE] = "";

	format_figures(figures, annotation, spot);
	if (spot->type != SPOT_CHARGED)
		snprintf(offset, sizeof(offset), "%s0x%" PRIx64, spot->offset < 0 ? "-" : "",
			 spot->offset < 0 ? -(uint64_t)spot->offset : (uint64_t)spot->offset);
	if (spot->late)
		snprintf(late, sizeof(late), "  [%" PRIu64 " late]", spot->late);
	print_line(out, "%16s %8s    %s%s%s", figures, offset, spot->text,
		   types[spot->type].explanation, late);
}

/* One line for a run of cold spots. Returns the last of them. */
static struct spot *print_gap(FILE *out, const struct annotation *annotation, struct spot *first)
{
	struct spot *last = first, sum = { .amount = first->amount };
	char figures[CELL_TEXT_SIZE];

	while (last + 1 < annotation->spots.items + annotation->spots.count && last[1].cold)
		amount_add(&sum.amount, (++last)->amount);
	format_figures(figures, annotation, &sum);
	print_line(out, "%16s %8s    (%td left out)", figures, "...", last - first + 1);
	return last;
}

static void print_annotation(FILE *out, const struct profile *profile,
			     const struct annotation *annotation)
{
	const struct function *function = &profile->functions.items[annotation->function];
	const struct image *image = &profile->images.items[function->image];
	char *shown = xstrdup("");

	print_line(out, "%s:%s at 0x%" PRIx64 "%s%.12s: %" PRIu64 " sample%s, %.2f%% of all",
		   image->name, function->name, function->start, *image->build_id ? ", build " : "",
		   image->build_id, annotation->amount.samples,
		   annotation->amount.samples == 1 ? "" : "s", annotation->share);
	fputs("SAMPLES  PERCENT   OFFSET    INSTRUCTION\n", out);
	vec_for_each(spot, &annotation->spots) {
		if (spot->cold) {
			spot = print_gap(out, annotation, spot);
			*shown = '\0';
			continue;
		}
		if (spot->type == SPOT_INSTRUCTION) {
			char *source = source_of(profile, spot);

			if (strcmp(source, shown))
				print_line(out, "%*s  %s%s%s", FIGURES_WIDTH, "",
					   *source ? source : "(no source line)",
					   spot->source ? "    " : "", spot->source ?: "");
			free(shown);
			shown = source;
		}
		print_spot(out, annotation, spot);
	}
	free(shown);
}

void print_annotations(FILE *out, const struct profile *profile, const annotation_list *list)
{
	vec_for_each(annotation, list) {
		if (annotation != list->items)
			putc('\n', out);
		print_annotation(out, profile, annotation);
	}
}
