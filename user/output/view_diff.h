/* SPDX-License-Identifier: GPL-2.0 */
/* The results of kprof diff. */
#ifndef KPROF_OUTPUT_VIEW_DIFF_H
#define KPROF_OUTPUT_VIEW_DIFF_H

#include "analysis/diff_setup.h"
#include "output/table.h"

/* Fills in a zeroed table with the first rows of a diff that has been judged. */
void view_diff(struct table *table, const struct diff *diff, size_t limit);

/* An array of the settings that differ. The caller owns it. */
json_t *view_differences(const struct setup *setup);

#endif
