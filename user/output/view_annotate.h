/* SPDX-License-Identifier: GPL-2.0 */
/* Annotated functions, as a table for programs and as a listing for people. */
#ifndef KPROF_OUTPUT_VIEW_ANNOTATE_H
#define KPROF_OUTPUT_VIEW_ANNOTATE_H

#include "analysis/annotation.h"
#include "output/table.h"

void view_annotations(struct table *table, const struct profile *profile,
		      const annotation_list *list);
void print_annotations(FILE *out, const struct profile *profile, const annotation_list *list);

#endif
