/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of kprof report. Each fills in a zeroed one, with at most limit entries. */
#ifndef KPROF_OUTPUT_VIEW_REPORT_H
#define KPROF_OUTPUT_VIEW_REPORT_H

#include "analysis/group.h"
#include "analysis/tree.h"
#include "output/table.h"

/* With units of work other than 0, it has the time for each. */
void view_groups(struct table *table, const struct grouping *grouping, size_t limit, double units);

const char *unit_name(enum series_unit unit);

/* Renames the columns of any of these tables that count samples. */
void name_unit(struct table *table, enum series_unit unit);

/* For each function: its own row, then one for each caller and one for each callee. */
void view_tree(struct table *table, const struct tree *tree, size_t limit);

/* The same rows, laid out for people. */
void view_tree_text(struct table *table, const struct tree *tree, size_t limit);

#endif
