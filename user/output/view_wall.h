/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of kprof wall. Each fills in a zeroed table, with at most limit accounts. */
#ifndef KPROF_OUTPUT_VIEW_WALL_H
#define KPROF_OUTPUT_VIEW_WALL_H

#include "analysis/chains.h"
#include "analysis/ledger.h"
#include "output/table.h"

/* For people, each account is named once, and opens with its total. */
void view_ledger(struct table *table, const struct ledger *ledger, size_t limit, bool for_people);

/* How the times add up, and the machine's idle time. The caller frees it. */
char *ledger_summary(const struct ledger *ledger);

void view_chains(struct table *table, const struct chains *chains, bool has_hosts);

#endif
