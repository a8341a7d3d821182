/* SPDX-License-Identifier: GPL-2.0 */
/* The results of each analysis as a table. Each fills in a zeroed one. */
#ifndef KPROF_OUTPUT_VIEWS_H
#define KPROF_OUTPUT_VIEWS_H

#include "analysis/irqs.h"
#include "output/table.h"

/* The audit, with a row for each CPU. */
void view_status(struct table *table, const struct profile *profile);

void view_irqs(struct table *table, const struct profile *profile, const struct irq_table *irqs);

/* What was read, and the audit's warnings: the "meta" of JSON output. The caller owns it. */
json_t *view_meta(const struct profile *profile);

#endif
