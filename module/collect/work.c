// SPDX-License-Identifier: GPL-2.0
/* Times deferred work: IPIs, tasklets, timers, hrtimers, NAPI polls, work items and irq_work. */
#include "collect/callbacks.h"
#include "collect/ipis.h"
#include "collect/workers.h"

/* A hundred and forty callbacks on one CPU fill half of it. */
#define WORK_TABLE_BYTES (288 * SZ_1K)

static struct part_layout work_layout(const struct collect_setup *setup)
{
	return (struct part_layout){ WORK_TABLE_BYTES, sizeof(struct durations) };
}

static size_t work_bytes(const struct collect_setup *setup)
{
	return workers_bytes() + num_possible_cpus() * sizeof(struct serving);
}

static void work_stop(void)
{
	ipis_stop();
	callbacks_stop();
	workers_stop();
	serving_stop();
}

static int work_start(struct collect_setup *setup)
{
	int err = serving_start();

	err = err ?: workers_start();
	err = err ?: callbacks_start(&setup->run_flags);
	err = err ?: ipis_start(&setup->run_flags);
	if (err)
		work_stop();
	return err;
}

static void work_before_swap(bool afresh)
{
	workers_before_swap();
	serving_before_swap(afresh);
}

static void work_flush(struct store *store, unsigned int cpu, struct bank *bank)
{
	bank->tally.work_dropped += durations_flush(store, COLLECT_WORK, cpu, bank);
}

static void work_output(struct output *out, struct histogram_entry *entry)
{
	durations_output(out, KPROF_RECORD_WORK, entry);
}

const struct collector work_collector = {
	.config_flag = KPROF_CONFIG_WORK,
	.run_flag = KPROF_RUN_WORK,
	.layout = work_layout,
	.shared_bytes = work_bytes,
	.start = work_start,
	.stop = work_stop,
	.before_swap = work_before_swap,
	.flush = work_flush,
	.output = work_output,
};
