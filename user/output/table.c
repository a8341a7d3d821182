// SPDX-License-Identifier: GPL-2.0
/* Builds tables. Every string is made safe here, so no form of output can forget to. */
#include "output/table.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

const char *table_keep(struct table *table, const char *text)
{
	char *safe = safe_text(text);
	const char *kept = intern_string(&table->strings, safe);

	free(safe);
	return kept;
}

void table_add_columns(struct table *table, const struct column *columns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct column column = columns[i];

		column.field = column.field ? table_keep(table, column.field) : NULL;
		column.heading = column.heading ? table_keep(table, column.heading) : NULL;
		vec_push(&table->columns, column);
	}
}

void table_add_kept(struct table *table, const char *kept)
{
	vec_push(&table->cells, (union cell){ .text = kept });
}

void table_add_text(struct table *table, const char *text)
{
	table_add_kept(table, table_keep(table, text));
}

void table_add_id(struct table *table, uint64_t id)
{
	char text[CELL_TEXT_SIZE];

	snprintf(text, sizeof(text), "%" PRIu64, id);
	table_add_text(table, text);
}

void table_add_count(struct table *table, uint64_t count)
{
	vec_push(&table->cells, (union cell){ .count = count });
}

void table_add_number(struct table *table, double number)
{
	vec_push(&table->cells, (union cell){ .number = number });
}

void table_add_flag(struct table *table, bool flag)
{
	vec_push(&table->cells, (union cell){ .flag = flag });
}

void table_rename(struct table *table, const char *old, const char *new)
{
	old = table_keep(table, old);
	new = table_keep(table, new);
	vec_for_each(column, &table->columns) {
		column->field = column->field == old ? new : column->field;
		column->heading = column->heading == old ? new : column->heading;
	}
}

void table_free(struct table *table)
{
	vec_free(&table->columns);
	vec_free(&table->cells);
	intern_free(&table->strings);
}

static void format_duration(char *buffer, uint64_t ns)
{
	static const char *const units[] = { "us", "ms", "s" };
	double value = ns / 1e3;
	size_t unit = 0;

	for (; value >= 999.95 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1e3;
	snprintf(buffer, CELL_TEXT_SIZE, unit == 2 ? "%.2f%s" : "%.1f%s", value, units[unit]);
}

const char *format_cost(char buffer[CELL_TEXT_SIZE], double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	for (; fabs(ns) >= 999.995 && unit + 1 < ARRAY_SIZE(units); unit++)
		ns /= 1e3;
	snprintf(buffer, CELL_TEXT_SIZE, "%.2f%s", ns, units[unit]);
	return buffer;
}

const char *table_cell_text(const struct table *table, size_t row, size_t column,
			    char buffer[CELL_TEXT_SIZE])
{
	union cell cell = table_cell(table, row, column);

	switch (table->columns.items[column].type) {
	case COLUMN_TEXT:
		return *cell.text ? cell.text : "-";
	case COLUMN_FLAG:
		return cell.flag ? "yes" : "no";
	case COLUMN_COUNT:
		snprintf(buffer, CELL_TEXT_SIZE, "%" PRIu64, cell.count);
		break;
	case COLUMN_NANOSECONDS:
		format_duration(buffer, cell.count);
		break;
	case COLUMN_NUMBER:
		snprintf(buffer, CELL_TEXT_SIZE, "%.3f", cell.number);
		break;
	case COLUMN_COST:
		format_cost(buffer, cell.number);
		break;
	case COLUMN_PERCENT:
		snprintf(buffer, CELL_TEXT_SIZE, "%.2f%%", cell.number);
		break;
	}
	return buffer;
}
