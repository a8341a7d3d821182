/* SPDX-License-Identifier: GPL-2.0 */
/* A table of results, and its three forms: aligned text, JSON and CSV. */
#ifndef KPROF_OUTPUT_TABLE_H
#define KPROF_OUTPUT_TABLE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/intern.h"

enum column_type {
	COLUMN_TEXT,
	COLUMN_COUNT, /* these two are in cell.count */
	COLUMN_NANOSECONDS,
	COLUMN_NUMBER, /* these three are in cell.number */
	COLUMN_COST, /* nanoseconds for each unit of work, or a change in them */
	COLUMN_PERCENT,
	COLUMN_FLAG,
};

struct column {
	const char *field; /* its name in JSON and CSV; NULL leaves it out of those */
	const char *heading; /* its name in text; NULL leaves it out of that */
	enum column_type type;
};

union cell {
	const char *text; /* already safe for a terminal */
	uint64_t count;
	double number;
	bool flag;
};

/* Start from a zeroed table. Add the columns, then the cells, row by row. It copies each string. */
struct table {
	VEC(struct column) columns;
	VEC(union cell) cells;
	struct intern strings;
};

void table_add_columns(struct table *table, const struct column *columns, size_t count);
void table_add_text(struct table *table, const char *text);
void table_add_id(struct table *table, uint64_t id); /* as text: it is a key, not a figure */
void table_add_count(struct table *table, uint64_t count);
void table_add_number(struct table *table, double number);
void table_add_flag(struct table *table, bool flag);
void table_rename(struct table *table, const char *old, const char *new); /* a field or a heading */
void table_free(struct table *table);

/* For text that many rows have: the table's own copy, and a cell that holds such a copy. */
const char *table_keep(struct table *table, const char *text);
void table_add_kept(struct table *table, const char *kept);

static inline size_t table_rows(const struct table *table)
{
	return table->cells.count / table->columns.count;
}

static inline union cell table_cell(const struct table *table, size_t row, size_t column)
{
	return table->cells.items[row * table->columns.count + column];
}

/* A cell as the text form shows it: the cell's own string, or the buffer. */
#define CELL_TEXT_SIZE 48
const char *format_cost(char buffer[CELL_TEXT_SIZE], double ns);
const char *table_cell_text(const struct table *table, size_t row, size_t column,
			    char buffer[CELL_TEXT_SIZE]);

/* Shortens the widest text columns to fit a width other than 0. */
void table_print_text(FILE *out, const struct table *table, size_t width);

/* meta stays the caller's. */
void table_print_json(FILE *out, const struct table *table, const json_t *meta);
void table_print_csv(FILE *out, const struct table *table);

/* A JSON string of any bytes, escaped as for a terminal. */
json_t *json_text(const char *text);

#endif
