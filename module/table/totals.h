/* SPDX-License-Identifier: GPL-2.0 */
/* The load-time run's samples, summed by CPU and address for as long as the run lasts. */
#ifndef KPROF_TABLE_TOTALS_H
#define KPROF_TABLE_TOTALS_H

#include "table/store.h"

/* Adds one entry of a bank's table. False if there is no room for it. */
bool totals_add(struct store *store, unsigned int cpu, struct histogram_entry *entry);

void totals_output(struct output *out, const struct store *store);

#endif
