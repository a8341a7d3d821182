/* SPDX-License-Identifier: GPL-2.0 */
/* Tables and flame graphs in the form that the web page's script reads. The caller owns each result. */
#ifndef KPROF_OUTPUT_PAGE_DATA_H
#define KPROF_OUTPUT_PAGE_DATA_H

#include "analysis/flame.h"
#include "output/table.h"

/* A table's rows past these are left out, and it says how many. */
#define PAGE_ROWS 2000

#define PAGE_JSON (JSON_COMPACT | JSON_REAL_PRECISION(12))

json_t *page_count(uint64_t count);
json_t *page_number(double number);

/* The columns that have headings. */
json_t *page_table(const struct table *table);

/* The same, and frees the table. */
json_t *page_take_table(struct table *table);

/* As kprof report prints them, or kprof locks for SERIES_LOCKS, with their parts in each slice. */
json_t *page_groups(struct labels *labels, enum series_id id, const struct query *query);

/* As many nodes as fit in a few megabytes, with their parts in each slice if there is one side. */
json_t *page_flame(struct flame_request request, enum series_id id);

#endif
