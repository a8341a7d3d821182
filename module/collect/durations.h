/* SPDX-License-Identifier: GPL-2.0 */
/* How long the runs of a handler or a callback took: in a bank, in the store, and as a record. */
#ifndef KPROF_COLLECT_DURATIONS_H
#define KPROF_COLLECT_DURATIONS_H

#include "sample/sample.h"
#include "table/lengths.h"

#define TIMED_NAME_SIZE sizeof_field(struct kprof_irq_record, name)

/* What is timed. The fields are as in struct kprof_irq_record. */
struct timed_key {
	u32 irq;
	u32 type;
	u64 function; /* or 0 */
	u64 name; /* the pointer, which tells apart two devices with one function */
};

struct duration_totals {
	u64 count;
	u64 total_ns;
	u64 max_ns;
	u64 estimated;
};

/* The value of a timed_key, which comes just before it. */
struct durations {
	struct duration_totals totals;
	u64 usual_ns; /* a run up to this long is neither the longest nor a latency */
	u64 is_work;
	char name[TIMED_NAME_SIZE];
	u32 buckets[KPROF_IRQ_BUCKETS];
};

static __always_inline const struct timed_key *durations_key(const struct durations *value)
{
	return (const struct timed_key *)value - 1;
}

/* The slow half of durations_count(). */
void durations_count_rare(struct durations *value, unsigned int runs, u64 ns);

/* So many runs have ended, and each took that long. The caller adds them to the total. */
static __always_inline void durations_count(struct durations *value, unsigned int runs, u64 ns)
{
	value->totals.count += runs;
	if (unlikely(ns > value->usual_ns))
		durations_count_rare(value, runs, ns);
	else if (unlikely((s32)(value->buckets[bucket_of(ns)] += runs) < 0))
		durations_count_rare(value, 0, ns);
}

/* In that collector's table, with interrupts off. NULL if it is full. The name may be NULL. */
struct durations *durations_find(struct bank *bank, unsigned int collector, unsigned int type,
				 unsigned int irq, unsigned long function, const char *name);

/* Returns how many runs found no room. */
u64 durations_flush(struct store *store, unsigned int collector, unsigned int cpu,
		    struct bank *bank);

void durations_output(struct output *out, enum kprof_record_type type,
		      struct histogram_entry *entry);

#endif
