/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of kprof work. Each fills in a zeroed one, with at most that many rows. */
#ifndef KPROF_OUTPUT_VIEW_WORK_H
#define KPROF_OUTPUT_VIEW_WORK_H

#include "analysis/keys.h"
#include "output/table.h"

void view_work(struct table *table, struct labels *labels, size_t limit);
void view_senders(struct table *table, struct labels *labels, size_t limit);

#endif
