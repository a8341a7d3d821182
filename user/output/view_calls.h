/* SPDX-License-Identifier: GPL-2.0 */
/* The table of kprof report --top-down and --bottom-up. */
#ifndef KPROF_OUTPUT_VIEW_CALLS_H
#define KPROF_OUTPUT_VIEW_CALLS_H

#include "analysis/calls.h"
#include "output/table.h"

/* With units of work other than 0, it has the time for each. */
void view_calls(struct table *table, const struct calls *calls, size_t limit, double units);

#endif
