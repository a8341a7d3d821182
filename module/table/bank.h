/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A bank is all that one CPU counts between two flushes. It is swapped whole, so it is consistent.
 * The functions are for process context, while no CPU has the bank.
 */
#ifndef KPROF_TABLE_BANK_H
#define KPROF_TABLE_BANK_H

#include <linux/pid_namespace.h>

#include "table/key.h"
#include "table/paths.h"

#define MAX_COLLECTORS 10

/* A CPU's audit. It has nothing but counters, so that two can be added word by word. */
struct tally {
	u64 active_ns;
	u64 taken, recorded;
	u64 dropped[KPROF_NR_DROPS];
	u64 missed[KPROF_NR_MISSES];
	u64 paused, stall_squares, steal_ns; /* as in struct kprof_cpu_record */
	u64 events; /* that the PMU counted */
	u64 irqs_dropped, irqs_untraced, work_dropped;
	u64 syscalls;
	u64 threads_dropped, waits_dropped, locks_dropped, latencies_dropped;
};

/* An entry of a recording's log. With a count of 0 it names the task of the samples that follow. */
struct log_entry {
	u64 time_ns;
	u64 count;
	union {
		struct site site;
		struct task_identity task;
	};
};

#define LOGGED_TASK_BYTES offsetofend(struct log_entry, task)

struct log {
	void *start, *end;
	void *half; /* a flush is asked for here */
	void *last; /* past this, a task and a sample may not fit */
	const struct task_identity *task; /* the last in it; at first, one that is nobody's */

	/* By context: the first sample that may be in a NAPI poll which has not ended yet; or NULL. */
	struct log_entry *in_poll[KPROF_NR_CONTEXTS];
};

static inline struct log_entry *log_next(struct log_entry *entry)
{
	size_t bytes = entry->count ? offsetof(struct log_entry, site) + site_bytes(&entry->site) :
				      LOGGED_TASK_BYTES;

	return (struct log_entry *)((u8 *)entry + bytes);
}

#define log_for_each(log, entry) \
	for ((entry) = (log)->start; (void *)(entry) != (log)->end; (entry) = log_next(entry))

struct length_counts {
	u64 count, max_ns;
};

/* A collector's share of a bank. It has no memory unless that collector is on. */
struct bank_part {
	struct histogram table;
	struct histogram lengths; /* see table/lengths.h */

	/* Either may be NULL. The samples' own may be in use by an NMI. */
	struct arch_unwind_cache *unwind_cache;
	struct cgroup_paths *paths;
};

/* For one that has lengths and paths. */
static inline bool part_half_full(const struct bank_part *part)
{
	return histogram_half_full(&part->table) || histogram_half_full(&part->lengths) ||
	       paths_half_full(part->paths);
}

struct bank {
	struct histogram samples; /* the load-time run's */
	struct log log; /* a recording's */
	struct pid_namespace *namespace; /* NULL in the load-time run */
	struct stack_limits limits; /* zero for no stacks */
	u64 serial; /* no other bank has it, nor this one once it is cleared */
	bool flush_requested;
	bool stale_caches; /* a module has come or gone */
	struct arch_unwind_cache *unwind_cache; /* or NULL */
	struct cgroup_paths *paths; /* a recording's */
	struct tally tally;
	struct bank_part parts[MAX_COLLECTORS];
	u64 scratch[1 + STACK_WORDS]; /* for a stack that is not logged; never in an NMI */
};

struct part_layout {
	size_t table_bytes; /* or 0 */
	size_t value_bytes;
	bool unwinds, names_tasks;
	size_t lengths_bytes; /* or 0 */
};

struct bank_layout {
	size_t sample_bytes; /* of the table or the log */
	struct stack_limits limits;
	struct pid_namespace *namespace;
	u64 root_cgroup; /* the id of the root of the recorder's cgroup namespace */
	struct part_layout parts[MAX_COLLECTORS];
};

size_t bank_bytes(const struct bank_layout *layout);

/* NULL if memory is short. */
struct bank *bank_create(const struct bank_layout *layout, unsigned int cpu);

/* The bank may be NULL. */
void bank_destroy(struct bank *bank);

void bank_clear(struct bank *bank);

/* Just before a CPU gets it. */
void bank_refresh(struct bank *bank);

void tally_add(struct tally *to, const struct tally *from);

#endif
