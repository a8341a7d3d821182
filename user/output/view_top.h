/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of kprof top. */
#ifndef KPROF_OUTPUT_VIEW_TOP_H
#define KPROF_OUTPUT_VIEW_TOP_H

#include "analysis/top.h"
#include "output/table.h"

typedef VEC(struct top_choice) top_choices;

/* Fills in a zeroed table, and a choice for each of its rows that leads anywhere. */
void view_top(struct table *table, top_choices *choices, struct labels *labels,
	      const struct top_view *view);

#endif
