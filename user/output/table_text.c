// SPDX-License-Identifier: GPL-2.0
/* A table as aligned columns, for people. */
#include <math.h>

#include "base/alloc.h"
#include "base/text.h"
#include "output/table.h"

#define GAP 2
#define NARROWEST 12

/* The text is valid UTF-8. Each character is taken to be one column wide. */
static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static size_t bytes_in(const char *text, size_t width)
{
	size_t bytes = 0;

	for (; text[bytes]; bytes++)
		if ((text[bytes] & 0xc0) != 0x80 && !width--)
			break;
	return bytes;
}

/* Formatting is slow, and a figure is no wider than a larger one. */
static bool is_no_wider(enum column_type type, union cell cell, union cell than)
{
	if (type == COLUMN_COUNT)
		return cell.count <= than.count;
	if (type == COLUMN_NUMBER || type == COLUMN_PERCENT)
		return !signbit(cell.number) && cell.number <= than.number && isfinite(than.number);
	return false;
}

static size_t measure_column(const struct table *table, size_t column)
{
	size_t widest = width_of(table->columns.items[column].heading), rows = table_rows(table);
	enum column_type type = table->columns.items[column].type;
	char buffer[CELL_TEXT_SIZE];

	for (size_t row = 0, measured = 0; row < rows; row++) {
		size_t width;

		if (row && is_no_wider(type, table_cell(table, row, column),
				       table_cell(table, measured, column)))
			continue;
		measured = row;
		width = width_of(table_cell_text(table, row, column, buffer));
		widest = MAX(widest, width);
	}
	return widest;
}

/* A column that is not shown gets a width of 0. */
static size_t *measure(const struct table *table)
{
	size_t *widths = xcalloc(table->columns.count, sizeof(*widths));

	for (size_t column = 0; column < table->columns.count; column++)
		if (table->columns.items[column].heading)
			widths[column] = measure_column(table, column);
	return widths;
}

static void fit(const struct table *table, size_t *widths, size_t limit)
{
	size_t total = 0;

	for (size_t i = 0; i < table->columns.count; i++)
		total += widths[i] ? widths[i] + GAP : 0;
	for (; total > limit + GAP; total--) {
		size_t *widest = NULL;

		for (size_t i = 0; i < table->columns.count; i++)
			if (table->columns.items[i].type == COLUMN_TEXT &&
			    widths[i] > (widest ? *widest : NARROWEST))
				widest = &widths[i];
		if (!widest)
			return;
		--*widest;
	}
}

/* Padding is owed, not printed, so that no line ends in spaces. */
static void print_cell(FILE *out, const char *text, size_t room, bool left, size_t *owed)
{
	size_t width = width_of(text), padding = width < room ? room - width : 0;

	for (size_t spaces = *owed + (left ? 0 : padding); spaces; spaces--)
		putc_unlocked(' ', out);
	if (width > room)
		fprintf(out, "%.*s...", (int)bytes_in(text, room - 3), text);
	else
		fputs(text, out);
	*owed = GAP + (left ? padding : 0);
}

void table_print_text(FILE *out, const struct table *table, size_t width)
{
	size_t *widths = measure(table);
	char buffer[CELL_TEXT_SIZE];

	if (width)
		fit(table, widths, width);
	for (size_t line = 0; line <= table_rows(table); line++) {
		size_t owed = 0;

		for (size_t i = 0; i < table->columns.count; i++) {
			const struct column *column = &table->columns.items[i];

			if (column->heading)
				print_cell(out,
					   line ? table_cell_text(table, line - 1, i, buffer) :
						  column->heading,
					   widths[i], column->type == COLUMN_TEXT, &owed);
		}
		putc('\n', out);
	}
	free(widths);
}
