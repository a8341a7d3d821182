// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a snapshot, in two passes: one to measure it and one to fill it in. So its size
 * must depend only on what kprof_lock guards.
 */
#include <linux/utsname.h>

#include "core/hotplug.h"
#include "core/snapshot.h"
#include "table/ids.h"
#include "table/lengths.h"
#include "table/memory.h"
#include "table/names.h"
#include "table/totals.h"
#include "arch/arch.h"

static void put_header(struct output *out, const struct run *run)
{
	struct kprof_header header = {
		.byte_order = KPROF_BYTE_ORDER,
		.version = KPROF_SNAPSHOT_VERSION,
		.size = sizeof(header),
		.word_size = sizeof(long),
	};

	memcpy(header.magic, KPROF_MAGIC, sizeof(header.magic));
	memcpy(header.run_id, run->id, sizeof(header.run_id));
	strscpy_pad(header.arch, init_utsname()->machine, sizeof(init_utsname()->machine));
	strscpy_pad(header.release, init_utsname()->release, sizeof(init_utsname()->release));
	strscpy_pad(header.host, init_utsname()->nodename, sizeof(init_utsname()->nodename));
	output_bytes(out, &header, sizeof(header));
}

static void put_run(struct output *out, const struct run *run)
{
	const struct source_setup *setup = &run->setup;
	struct kprof_run_record record = {
		.flags = KPROF_RUN_STALLS | KPROF_RUN_HOLDERS | READ_ONCE(setup->run_flags) |
			 run->collect.run_flags | (ARCH_SEES_UNMASKING ? 0 : KPROF_RUN_NO_LATE),
		.source = setup->config.source,
		.hz = setup->hz,
		.event = setup->config.event,
		.raw_event = setup->config.raw_event,
		.event_period = setup->event_period,
		.period_ns = setup->period_ns,
		.unix_ns = run->unix_ns,
		.duration_ns = run->duration_ns,
		.threads_dropped = run->tally.threads_dropped,
		.waits_dropped = run->tally.waits_dropped,
		.hotplugs = run->hotplugs,
		.locks_dropped = run->tally.locks_dropped,
		.locks_unseen = run->collect.locks_unseen,
		.locks_half_seen = run->collect.locks_half_seen,
	};
	unsigned int cpu, id;

	for_each_possible_cpu(cpu) {
		record.waits_dropped += run->cpus[cpu].tally.waits_dropped;
		record.locks_dropped += run->cpus[cpu].tally.locks_dropped;
	}
	for_each_collector(id, run->collectors)
		record.flags |= collectors[id]->run_flag;
	if (run_is_running(run))
		record.flags |= KPROF_RUN_RUNNING;
	if (IS_ENABLED(CONFIG_KALLSYMS))
		record.flags |= KPROF_RUN_NAMES;
	if (run->collect.namespace)
		record.flags |=
			KPROF_RUN_RECORDING | (IS_ENABLED(CONFIG_CGROUPS) ? KPROF_RUN_CGROUPS : 0);
	if (setup->config.flags & KPROF_CONFIG_STACKS)
		record.flags |= KPROF_RUN_STACKS;
	if (setup->config.flags & KPROF_CONFIG_IDS)
		record.flags |= KPROF_RUN_IDS;
	if (run->store.continued)
		record.flags |= KPROF_RUN_CONTINUED;
	if (run->paused)
		record.flags |= KPROF_RUN_PAUSED;
	if (setup->low_res)
		record.flags |= KPROF_RUN_LOW_RES;
	if (nmi_source_possible())
		record.flags |= KPROF_RUN_NMI_POSSIBLE;
	output_record(out, KPROF_RECORD_RUN, &record, sizeof(record), NULL, 0);
}

static u64 expected_samples(const struct source_setup *setup, const struct tally *tally)
{
	if (setup->period_ns)
		return div_u64(tally->active_ns, setup->period_ns);
	return setup->event_period ? div64_u64(tally->events, setup->event_period) : 0;
}

static void put_audit(struct output *out, const struct run *run, unsigned int cpu)
{
	const struct run_cpu *totals = &run->cpus[cpu];
	struct kprof_cpu_record record = {
		.cpu = cpu,
		.source = totals->source,
		.flags = totals->flags | (totals->sampling ? KPROF_CPU_SAMPLING : 0),
		.active_ns = totals->tally.active_ns,
		.expected = expected_samples(&run->setup, &totals->tally),
		.taken = totals->tally.taken,
		.recorded = totals->tally.recorded,
		.irqs_dropped = totals->tally.irqs_dropped,
		.irqs_untraced = totals->tally.irqs_untraced,
		.steal_ns = totals->tally.steal_ns,
		.paused = totals->tally.paused,
		.stall_squares = totals->tally.stall_squares,
		.work_dropped = totals->tally.work_dropped,
		.latencies_dropped = totals->tally.latencies_dropped,
		.syscalls = totals->tally.syscalls,
	};

	memcpy(record.dropped, totals->tally.dropped, sizeof(totals->tally.dropped));
	memcpy(record.missed, totals->tally.missed, sizeof(totals->tally.missed));
	output_record(out, KPROF_RECORD_CPU, &record, sizeof(record), NULL, 0);
}

static void put_anchors(struct output *out)
{
	unsigned long address;
	const char *name;
	unsigned int i;

	for (i = 0; (name = names_anchor(i, &address)); i++) {
		struct kprof_anchor_record record = { .address = address };

		output_named(out, KPROF_RECORD_ANCHOR, &record, sizeof(record), name);
	}
}

static void put_snapshot(struct output *out, const struct run *run)
{
	struct kprof_end_record end = {};
	struct histogram_entry *entry;
	unsigned int cpu, id;

	out->size = 0;
	put_header(out, run);
	put_run(out, run);
	for_each_possible_cpu(cpu)
		if (run->cpus[cpu].sampling || run->cpus[cpu].left_out ||
		    run->cpus[cpu].tally.active_ns)
			put_audit(out, run, cpu);
	put_anchors(out);
	names_output(out, &run->store);
	ids_output(out, &run->store);
	totals_output(out, &run->store);
	for_each_collector(id, run->collectors)
		histogram_for_each(&run->store.tables[STORE_COLLECTED + id], entry)
			collectors[id]->output(out, entry);
	lengths_output(out, &run->store);
	end.size = out->size + sizeof(end);
	output_record(out, KPROF_RECORD_END, &end, sizeof(end), NULL, 0);
}

int snapshot_create(struct output *snapshot, const struct run *run)
{
	struct output out = {};

	assert_locked();
	put_snapshot(&out, run);
	out.data = memory_alloc(out.size, __GFP_ACCOUNT, NUMA_NO_NODE);
	if (!out.data)
		return -ENOMEM;
	put_snapshot(&out, run);
	*snapshot = out;
	return 0;
}
