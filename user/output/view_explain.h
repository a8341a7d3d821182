/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of kprof explain, and its findings. */
#ifndef KPROF_OUTPUT_VIEW_EXPLAIN_H
#define KPROF_OUTPUT_VIEW_EXPLAIN_H

#include "analysis/causes.h"
#include "analysis/findings.h"
#include "output/table.h"

void view_causes(struct table *table, const struct causes *causes);

/* Busy time by owner. Those past the limit share a row. */
void view_owners(struct table *table, struct labels *labels, size_t limit);

/* The command for a finding in that file, narrowed as it is. The caller frees it. */
char *finding_command(const struct finding *finding, const struct profile *profile);

/* Adds an object for each to the array. side is "a", "b" or NULL. */
void view_findings(json_t *array, const struct findings *findings, const struct profile *profile,
		   const char *side);

#endif
