// SPDX-License-Identifier: GPL-2.0
/* The table of collectors. */
#include "collect/collector.h"

#ifndef CONFIG_TRACEPOINTS
const struct collector work_collector = {
	.config_flag = KPROF_CONFIG_WORK,
	.refusal = "deferred work needs a kernel with tracepoints; record without --work",
};
const struct collector senders_collector = { .config_flag = KPROF_CONFIG_WORK };
const struct collector locks_collector = {
	.config_flag = KPROF_CONFIG_LOCKS,
	.refusal = "locks need a kernel with tracepoints; record without --locks",
};
#endif

const struct collector *const collectors[NR_COLLECTORS] = {
	[COLLECT_IRQS] = &irqs_collector,	  [COLLECT_WAITS] = &waits_collector,
	[COLLECT_TIMELINE] = &timeline_collector, [COLLECT_WORK] = &work_collector,
	[COLLECT_SENDERS] = &senders_collector,	  [COLLECT_LOCKS] = &locks_collector,
	[COLLECT_LATENCY] = &latency_collector,	  [COLLECT_COPIES] = &copies_collector,
	[COLLECT_MOVES] = &moves_collector,	  [COLLECT_SYSCALLS] = &syscalls_collector,
};

static_assert(NR_COLLECTORS <= MAX_COLLECTORS);

unsigned long collectors_of(const struct collect_setup *setup)
{
	unsigned long mask = 0;
	unsigned int id;

	for (id = 0; id < NR_COLLECTORS; id++)
		if (collectors[id]->config_flag ?
			    setup->config_flags & collectors[id]->config_flag :
			    collectors[id]->is_on(setup))
			mask |= BIT(id);
	return mask;
}

u32 collector_config_flags(void)
{
	unsigned int id;
	u32 flags = 0;

	for (id = 0; id < NR_COLLECTORS; id++)
		flags |= collectors[id]->config_flag;
	return flags;
}
