// SPDX-License-Identifier: GPL-2.0
/* Each sample that was taken ends up recorded or dropped here. */
#include <linux/ktime.h>

#include "core/flush.h"
#include "core/hotplug.h"
#include "table/ids.h"
#include "table/totals.h"

static void flush_samples(struct store *store, unsigned int cpu, struct bank *bank)
{
	struct tally *tally = &bank->tally;
	struct histogram_entry *entry;

	if (bank->namespace)
		ids_add_log(store, cpu, bank);
	histogram_for_each(&bank->samples, entry) {
		if (totals_add(store, cpu, entry))
			tally->recorded += ((struct counts *)histogram_value(entry))->count;
		cond_resched();
	}
	tally->dropped[KPROF_DROP_STORE_FULL] = tally->taken - tally->recorded -
						tally->dropped[KPROF_DROP_NO_REGS] -
						tally->dropped[KPROF_DROP_TABLE_FULL];
}

void flush(struct run *run, bool text_changes)
{
	unsigned int cpu, count = cpus_swap_banks(run, text_changes);
	u64 now = ktime_get_ns();

	run->duration_ns += now - run->flushed_ns;
	run->flushed_ns = now;
	store_raise_cap(&run->store, run->store_bytes ?: store_default_cap(count));
	store_begin_flush(&run->store);
	for_each_possible_cpu(cpu) {
		struct bank *bank = run->cpus[cpu].full;

		if (!bank)
			continue;
		flush_samples(&run->store, cpu, bank);
		run->store.collecting = true;
		call_collectors(run->collectors, flush, &run->store, cpu, bank);
		run->store.collecting = false;
		tally_add(&run->cpus[cpu].tally, &bank->tally);
		bank_clear(bank);
	}
}

void flush_unfinished(struct run *run)
{
	store_begin_flush(&run->store);
	run->store.collecting = true;
	call_collectors(run->collectors, catch_up, &run->store, &run->tally);
	run->store.collecting = false;
}
