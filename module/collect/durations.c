// SPDX-License-Identifier: GPL-2.0
/* In the store, a function is a location and a name is its text, so that both outlast their module. */
#include "collect/collector.h"
#include "collect/durations.h"
#include "collect/latency.h"
#include "table/names.h"

struct stored_key {
	u32 cpu;
	u32 irq;
	u32 type;
	u32 handler; /* a location number, or 0 */
	char name[TIMED_NAME_SIZE];
};

struct stored_value {
	struct duration_totals totals;
	u64 buckets[KPROF_IRQ_BUCKETS];
};

struct durations *durations_find(struct bank *bank, unsigned int collector, unsigned int type,
				 unsigned int irq, unsigned long function, const char *name)
{
	const union {
		struct timed_key fields;
		u64 words[WORDS(sizeof(struct timed_key))];
	} key = { { irq, type, function, (unsigned long)name } };
	struct histogram *table = &bank->parts[collector].table;
	u32 known = table->entries;
	struct durations *value = histogram_get(table, key.words, ARRAY_SIZE(key.words));

	if (table->entries == known)
		return value;
	value->is_work = collector == COLLECT_WORK;
	if (name)
		strscpy_pad(value->name, name, sizeof(value->name));
	if (histogram_half_full(table))
		sample_request_flush(bank);
	return value;
}

void durations_count_rare(struct durations *value, unsigned int runs, u64 ns)
{
	const struct timed_key *key = durations_key(value);

	value->buckets[min(bucket_of(ns), KPROF_IRQ_BUCKETS - 1U)] += runs;

	/* Well before a 32-bit bucket could wrap. */
	if (value->totals.count > S32_MAX)
		sample_request_flush(this_bank());
	value->totals.max_ns = max(value->totals.max_ns, ns);
	value->usual_ns = min_t(u64, value->totals.max_ns, KPROF_LEAST_LATENCY_NS - 1);
	if (ns < KPROF_LEAST_LATENCY_NS)
		return;
	if (value->is_work) {
		if (hardirq_count() && key->function)
			latency_count_run(KPROF_LATENCY_HARDIRQ, 0, key->function, ns);
	} else if (key->type != KPROF_IRQ_THREAD) {
		latency_count_run(key->type == KPROF_IRQ_HARD ? KPROF_LATENCY_HARDIRQ :
								KPROF_LATENCY_SOFTIRQ,
				  key->irq + 1, key->function, ns);
	}
}

static bool store_one(struct store *store, unsigned int collector, unsigned int cpu,
		      struct histogram_entry *entry)
{
	const struct durations *from = histogram_value(entry);
	const struct timed_key *which = (void *)entry->key;
	struct stored_key key = { .cpu = cpu, .irq = which->irq, .type = which->type };
	struct stored_value *to;
	unsigned int i;

	memcpy(key.name, from->name, sizeof(key.name));
	if (which->function) {
		key.handler = location_number(store, which->function);
		if (!key.handler)
			return false;
	}
	to = store_get(store, STORE_COLLECTED + collector, &key, sizeof(key), sizeof(*to));
	if (!to)
		return false;
	to->totals.count += from->totals.count;
	to->totals.estimated += from->totals.estimated;
	to->totals.total_ns += from->totals.total_ns;
	to->totals.max_ns = max(to->totals.max_ns, from->totals.max_ns);
	for (i = 0; i < KPROF_IRQ_BUCKETS; i++)
		to->buckets[i] += from->buckets[i];
	return true;
}

u64 durations_flush(struct store *store, unsigned int collector, unsigned int cpu,
		    struct bank *bank)
{
	struct histogram_entry *entry;
	u64 dropped = 0;

	histogram_for_each(&bank->parts[collector].table, entry)
		if (!store_one(store, collector, cpu, entry))
			dropped += ((struct durations *)histogram_value(entry))->totals.count;
	return dropped;
}

void durations_output(struct output *out, enum kprof_record_type type,
		      struct histogram_entry *entry)
{
	const struct stored_key *key = (void *)entry->key;
	const struct stored_value *value = histogram_value(entry);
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
	output_record(out, type, &record, sizeof(record), value->buckets + record.first_bucket,
		      (end - record.first_bucket) * sizeof(u64));
}
