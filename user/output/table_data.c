// SPDX-License-Identifier: GPL-2.0
/* A table as JSON or CSV, for programs. */
#include <inttypes.h>

#include "base/text.h"
#include "output/table.h"

#define JSON_FLAGS JSON_REAL_PRECISION(10)

json_t *json_text(const char *text)
{
	char *safe = safe_text(text);
	json_t *string = json_string(safe);

	free(safe);
	return string;
}

static json_t *json_cell(union cell cell, enum column_type type)
{
	switch (type) {
	case COLUMN_TEXT:
		return json_string(cell.text);
	case COLUMN_FLAG:
		return json_boolean(cell.flag);
	case COLUMN_COUNT:
	case COLUMN_NANOSECONDS:
		return cell.count <= INT64_MAX ? json_integer(cell.count) : json_real(cell.count);
	default:
		return json_real(cell.number) ?: json_null();
	}
}

/* Row by row, so that a large table is never held twice. */
void table_print_json(FILE *out, const struct table *table, const json_t *meta)
{
	fputs("{\"meta\": ", out);
	json_dumpf(meta, out, JSON_FLAGS);
	fputs(",\n \"rows\": [", out);
	for (size_t row = 0; row < table_rows(table); row++) {
		json_t *object = json_object();

		for (size_t i = 0; i < table->columns.count; i++) {
			const struct column *column = &table->columns.items[i];

			if (column->field)
				json_object_set_new(
					object, column->field,
					json_cell(table_cell(table, row, i), column->type));
		}
		fputs(row ? ",\n  " : "\n  ", out);
		json_dumpf(object, out, JSON_FLAGS);
		json_decref(object);
	}
	fputs("\n ]}\n", out);
}

/* A leading apostrophe keeps a spreadsheet from running the name as a formula. */
static void print_csv_text(FILE *out, const char *text)
{
	const char *first = text + strspn(text, " ");
	bool formula = *first && strchr("=+-@", *first);
	bool quoted = formula || strpbrk(text, "\",; ");

	fputs(formula ? "\"'" : quoted ? "\"" : "", out);
	for (; *text; text++) {
		if (*text == '"')
			putc('"', out);
		putc(*text, out);
	}
	fputs(quoted ? "\"" : "", out);
}

static void print_csv_cell(FILE *out, union cell cell, enum column_type type)
{
	if (type == COLUMN_TEXT)
		print_csv_text(out, cell.text);
	else if (type == COLUMN_FLAG)
		fputs(cell.flag ? "true" : "false", out);
	else if (type == COLUMN_COUNT || type == COLUMN_NANOSECONDS)
		fprintf(out, "%" PRIu64, cell.count);
	else
		fprintf(out, "%.10g", cell.number);
}

void table_print_csv(FILE *out, const struct table *table)
{
	for (size_t line = 0; line <= table_rows(table); line++) {
		const char *separator = "";

		for (size_t i = 0; i < table->columns.count; i++) {
			const struct column *column = &table->columns.items[i];

			if (!column->field)
				continue;
			fputs(separator, out);
			separator = ",";
			if (line)
				print_csv_cell(out, table_cell(table, line - 1, i), column->type);
			else
				print_csv_text(out, column->field);
		}
		putc('\n', out);
	}
}
