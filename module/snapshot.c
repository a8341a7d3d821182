// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a snapshot, in two passes: one to measure it and one to fill it in. So its size
 * must depend only on what the control lock guards. The buffer starts zeroed and the
 * structs have no padding, so no stray byte gets out.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/utsname.h>

#include "modules.h"
#include "run.h"
#include "snapshot.h"

static void put(struct snapshot *out, const void *data, size_t size)
{
	if (out->data && size)
		memcpy(out->data + out->size, data, size);
	out->size += round_up(size, sizeof(u64));
}

static void put_record(struct snapshot *out, enum kprof_record_type type, void *fixed,
		       size_t fixed_size, const void *tail, size_t tail_size)
{
	struct kprof_record *record = fixed;

	record->type = type;
	record->tail = fixed_size;
	record->size = fixed_size + round_up(tail_size, sizeof(u64));
	put(out, fixed, fixed_size);
	put(out, tail, tail_size);
}

static void put_named(struct snapshot *out, enum kprof_record_type type, void *fixed,
		      size_t fixed_size, const char *name)
{
	put_record(out, type, fixed, fixed_size, name, strlen(name) + 1);
}

static void put_header(struct snapshot *out, const struct run *run)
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
	put(out, &header, sizeof(header));
}

static void put_run(struct snapshot *out, const struct run *run)
{
	const struct source_setup *setup = &run->setup;
	struct kprof_run_record record = {
		.flags = KPROF_RUN_STALLS | READ_ONCE(setup->run_flags),
		.source = setup->config.source,
		.hz = setup->hz,
		.event = setup->config.event,
		.raw_event = setup->config.raw_event,
		.event_period = setup->event_period,
		.period_ns = setup->period_ns,
		.unix_ns = run->unix_ns,
		.duration_ns = run->duration_ns,
		.threads_dropped = run->threads_dropped,
		.waits_dropped = run->waits_dropped,
		.hotplugs = run->hotplugs,
	};

	if (run_is_running(run))
		record.flags |= KPROF_RUN_RUNNING;
	if (IS_ENABLED(CONFIG_KALLSYMS))
		record.flags |= KPROF_RUN_NAMES;
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		record.flags |= KPROF_RUN_IRQS;
	if (run->namespace)
		record.flags |= KPROF_RUN_RECORDING;
	if (setup->config.flags & KPROF_CONFIG_STACKS)
		record.flags |= KPROF_RUN_STACKS;
	if (setup->config.flags & KPROF_CONFIG_WALL)
		record.flags |= KPROF_RUN_WALL;
	if (run->paused)
		record.flags |= KPROF_RUN_PAUSED;
	if (setup->low_res)
		record.flags |= KPROF_RUN_LOW_RES;
	if (nmi_source_possible())
		record.flags |= KPROF_RUN_NMI_POSSIBLE;
	put_record(out, KPROF_RECORD_RUN, &record, sizeof(record), NULL, 0);
}

static u64 expected_samples(const struct source_setup *setup, const struct tally *tally)
{
	if (setup->period_ns)
		return div_u64(tally->active_ns, setup->period_ns);
	return setup->event_period ? div64_u64(tally->events, setup->event_period) : 0;
}

static void put_audit(struct snapshot *out, const struct run *run, unsigned int cpu)
{
	const struct run_cpu *totals = &run->cpus[cpu];
	struct kprof_cpu_record record = {
		.cpu = cpu,
		.source = totals->source,
		.flags = totals->flags | (totals->sampling ? KPROF_CPU_SAMPLING : 0),
		.active_ns = totals->folded.active_ns,
		.expected = expected_samples(&run->setup, &totals->folded),
		.taken = totals->folded.taken,
		.recorded = totals->recorded,
		.irqs_dropped = totals->folded.irqs_dropped,
		.irqs_untraced = totals->folded.irqs_untraced,
		.steal_ns = totals->folded.steal_ns,
		.paused = totals->folded.paused,
		.stall_squares = totals->folded.stall_squares,
	};

	memcpy(record.dropped, totals->folded.dropped, sizeof(totals->folded.dropped));
	memcpy(record.missed, totals->folded.missed, sizeof(totals->folded.missed));
	put_record(out, KPROF_RECORD_CPU, &record, sizeof(record), NULL, 0);
}

static void put_anchors(struct snapshot *out)
{
	unsigned long address;
	const char *name;
	unsigned int i;

	for (i = 0; (name = names_anchor(i, &address)); i++) {
		struct kprof_anchor_record record = { .address = address };

		put_named(out, KPROF_RECORD_ANCHOR, &record, sizeof(record), name);
	}
}

static void put_image(struct snapshot *out, struct histogram_entry *entry)
{
	const struct image_key *key = (void *)entry->key;
	struct kprof_image_record record = {
		.start = key->start,
		.size = key->size,
		.load = key->text_id,
		.flags = key->flags | (modules_is_loaded(key->text_id) ? KPROF_IMAGE_LOADED : 0),
	};

	put_named(out, KPROF_RECORD_IMAGE, &record, sizeof(record), key->name);
}

static void put_symbol(struct snapshot *out, struct histogram_entry *entry)
{
	const struct symbol_key *key = (void *)entry->key;
	struct kprof_symbol_record record = {
		.start = key->start,
		.size = key->size,
		.image = key->image,
	};

	put_named(out, KPROF_RECORD_SYMBOL, &record, sizeof(record), key->name);
}

static void put_location(struct snapshot *out, struct histogram_entry *entry)
{
	const struct location_key *key = (void *)entry->key;
	const struct numbered_value *value = histogram_value(entry);
	struct kprof_location_record record = {
		.address = key->address,
		.image = value->image,
		.symbol = value->symbol,
	};

	put_record(out, KPROF_RECORD_LOCATION, &record, sizeof(record), NULL, 0);
}

static void put_task(struct snapshot *out, struct histogram_entry *entry)
{
	const struct task_identity *key = (void *)entry->key;
	struct kprof_task_record record = {
		.pid = key->pid,
		.tid = key->tid,
		.start_ns = key->start_ns,
		.exec_id = key->exec_id,
		.flags = key->flags,
	};

	memcpy(record.process, key->process, sizeof(record.process));
	memcpy(record.thread, key->thread, sizeof(record.thread));
	put_record(out, KPROF_RECORD_TASK, &record, sizeof(record), NULL, 0);
}

static struct kprof_sample_record describe_sample(struct histogram_entry *entry)
{
	const struct stored_sample_key *key = (void *)entry->key;
	const struct sample_value *value = histogram_value(entry);
	struct kprof_sample_record record = {
		.count = value->count,
		.cpu = key->cpu,
		.context = key->head.context,
		.kind = key->head.kind,
		.kernel_depth = key->head.kernel_depth,
		.user_depth = key->head.user_depth,
		.irq = key->head.irq,
		.task = key->task,
		.first_ns = value->first_ns,
		.last_ns = value->last_ns,
		.syscall_arch = key->activity.syscall_arch,
		.syscall = key->activity.syscall,
		.flags = key->head.flags,
	};

	return record;
}

static void put_with_stack(struct snapshot *out, enum kprof_record_type type,
			   struct kprof_sample_record *record, size_t size,
			   struct histogram_entry *entry)
{
	put_record(out, type, record, size, ((struct stored_sample_key *)entry->key)->frames,
		   (record->kernel_depth + record->user_depth) * sizeof(u64));
}

static void put_sample(struct snapshot *out, struct histogram_entry *entry)
{
	struct kprof_sample_record record = describe_sample(entry);

	put_with_stack(out, KPROF_RECORD_SAMPLE, &record, sizeof(record), entry);
}

static void put_wait(struct snapshot *out, struct histogram_entry *entry)
{
	const struct wait_value *value = histogram_value(entry);
	struct kprof_wait_record record = {
		.sample = describe_sample(entry),
		.running_ns = value->running_ns,
		.stalled_ns = value->stalled_ns,
		.runnable_ns = value->runnable_ns,
		.blocked_ns = value->blocked_ns,
	};

	put_with_stack(out, KPROF_RECORD_WAIT, (void *)&record, sizeof(record), entry);
}

static void put_irq(struct snapshot *out, struct histogram_entry *entry)
{
	const struct stored_irq_key *key = (void *)entry->key;
	const struct stored_irq_value *value = histogram_value(entry);
	struct kprof_irq_record record = {
		.cpu = key->cpu,
		.irq = key->irq,
		.type = key->type,
		.handler = key->handler,
		.count = value->totals.count,
		.total_ns = value->totals.total_ns,
		.max_ns = value->totals.max_ns,
		.estimated = value->totals.estimated,
	};
	unsigned int end = KPROF_IRQ_BUCKETS;

	memcpy(record.name, key->name, sizeof(record.name));
	while (end && !value->buckets[end - 1])
		end--;
	while (record.first_bucket < end && !value->buckets[record.first_bucket])
		record.first_bucket++;
	put_record(out, KPROF_RECORD_IRQ, &record, sizeof(record),
		   value->buckets + record.first_bucket, (end - record.first_bucket) * sizeof(u64));
}

static void put_moment(struct snapshot *out, struct histogram_entry *entry)
{
	const struct moment_key *key = (void *)entry->key;
	struct kprof_moment_record record = { .cpu = key->cpu, .moment = key->moment };

	put_record(out, KPROF_RECORD_MOMENT, &record, sizeof(record), histogram_value(entry),
		   KPROF_NR_CONTEXTS * sizeof(u64));
}

static void (*const put_entry[NR_STORE_TABLES])(struct snapshot *, struct histogram_entry *) = {
	[STORE_IMAGES] = put_image,	  [STORE_SYMBOLS] = put_symbol,
	[STORE_LOCATIONS] = put_location, [STORE_TASKS] = put_task,
	[STORE_SAMPLES] = put_sample,	  [STORE_WAITS] = put_wait,
	[STORE_MOMENTS] = put_moment,	  [STORE_IRQS] = put_irq,
};

static void put_snapshot(struct snapshot *out, const struct run *run)
{
	struct kprof_end_record end = {};
	struct histogram_entry *entry;
	unsigned int cpu, i;

	out->size = 0;
	put_header(out, run);
	put_run(out, run);
	for_each_possible_cpu(cpu)
		if (run->cpus[cpu].sampling || run->cpus[cpu].left_out ||
		    run->cpus[cpu].folded.active_ns)
			put_audit(out, run, cpu);
	put_anchors(out);
	for (i = 0; i < NR_STORE_TABLES; i++) {
		histogram_for_each(&run->store.tables[i], entry)
			put_entry[i](out, entry);
		cond_resched();
	}
	end.size = out->size + sizeof(end);
	put_record(out, KPROF_RECORD_END, &end, sizeof(end), NULL, 0);
}

int snapshot_create(struct snapshot *snapshot, const struct run *run)
{
	struct snapshot out = {};

	put_snapshot(&out, run);
	out.data = memory_alloc(out.size, __GFP_ZERO | __GFP_ACCOUNT, NUMA_NO_NODE);
	if (!out.data)
		return -ENOMEM;
	put_snapshot(&out, run);
	*snapshot = out;
	return 0;
}
