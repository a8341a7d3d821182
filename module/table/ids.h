/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's tasks, stacks and keys. Each gets a number once, and only that is sent again. */
#ifndef KPROF_TABLE_IDS_H
#define KPROF_TABLE_IDS_H

#include "table/store.h"

/* These return 0 if there is no room. */
u32 task_id(struct store *store, const struct task_identity *task, const char *cgroup);
u32 task_site_id(struct store *store, const struct task_site *key, const char *cgroup);

/* For a recording without ids: puts location numbers in place of its kernel addresses. */
bool number_locations(struct store *store, struct site *site);

/* Posts all of a bank's samples, and adds those that found room to its tally's recorded. */
void ids_add_log(struct store *store, unsigned int cpu, struct bank *bank);

void ids_output(struct output *out, const struct store *store);

#endif
