/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A collector measures something beside the samples. It has a table in each bank and one in the
 * store, both found by its id. A new one is a file, an id here and a row in collector.c.
 */
#ifndef KPROF_COLLECT_COLLECTOR_H
#define KPROF_COLLECT_COLLECTOR_H

#include "sample/sample.h"
#include "table/store.h"

enum collector_id {
	COLLECT_IRQS,
	COLLECT_TIMELINE,
	COLLECT_WORK, /* it reads the clocks of COLLECT_IRQS */
	COLLECT_SENDERS, /* it asks COLLECT_WORK what a CPU is serving */
	COLLECT_LOCKS, /* COLLECT_WAITS asks it what a thread is waiting for */
	COLLECT_LATENCY, /* COLLECT_IRQS, COLLECT_WORK and COLLECT_WAITS report to it */
	COLLECT_COPIES, /* samples, and the collectors that take stacks, ask it for them */
	COLLECT_MOVES,
	COLLECT_SYSCALLS,
	COLLECT_WAITS, /* last: it counts from its own start, and others are slow to start */
	NR_COLLECTORS
};

/* What a run asks of its collectors. */
struct collect_setup {
	u32 config_flags;
	struct pid_namespace *namespace; /* NULL in the load-time run */
	u64 root_cgroup; /* as in struct bank_layout */
	struct rings *rings; /* the recorder's, or NULL */
	size_t table_bytes; /* the table_kb parameter */
	unsigned int max_threads;
	u32 period_ns; /* 0 for the PMU */
	bool all_cpus;
	u32 run_flags; /* the KPROF_RUN_* flags that the collectors set as they start */
	u32 locks_unseen, locks_half_seen; /* likewise; as in struct kprof_run_record */
};

/* Every function is optional. Unless noted, they are for process context, under kprof_lock. */
struct collector {
	u32 config_flag; /* that turns it on; or 0 for one that is_on() decides */
	bool (*is_on)(const struct collect_setup *setup);
	u32 run_flag; /* that a snapshot has when it is on */
	const char *refusal; /* why this kernel cannot serve it, and what to do; or NULL */

	struct part_layout (*layout)(const struct collect_setup *setup);
	size_t (*shared_bytes)(const struct collect_setup *setup); /* that start() allocates */

	/* Outside the hotplug lock. Once stop() returns, none of its probes is running. */
	int (*start)(struct collect_setup *setup);
	void (*stop)(void);

	/* On a CPU with interrupts off, just before its bank changes. afresh: it has none, or gets none. */
	void (*before_swap)(bool afresh);

	/* Straight after that, to move what is unfinished to the next bank. With NULL, nothing may be left. */
	void (*carry_over)(struct bank *next);

	/* Moves its part of a bank into the store. What finds no room, it counts in the bank's tally. */
	void (*flush)(struct store *store, unsigned int cpu, struct bank *bank);
	void (*after_flush)(void);

	/* Adds what is under way and in no bank yet. It may be slow. */
	void (*catch_up)(struct store *store, struct tally *tally);

	/* Writes an entry of its table in the store. */
	void (*output)(struct output *out, struct histogram_entry *entry);
};

extern const struct collector irqs_collector, waits_collector, timeline_collector, work_collector,
	senders_collector, locks_collector, latency_collector, copies_collector, moves_collector,
	syscalls_collector;
extern const struct collector *const collectors[NR_COLLECTORS];

/* A mask of the ids of those that are on. */
unsigned long collectors_of(const struct collect_setup *setup);

/* All the flags that turn one on. */
u32 collector_config_flags(void);

#define for_each_collector(id, mask)                 \
	for ((id) = 0; (id) < NR_COLLECTORS; (id)++) \
		if ((mask)&BIT(id))

/* Calls that function of each one in the mask that has it. */
#define call_collectors(mask, function, ...)                            \
	do {                                                            \
		unsigned int id_;                                       \
                                                                        \
		for_each_collector(id_, mask)                           \
			if (collectors[id_]->function)                  \
				collectors[id_]->function(__VA_ARGS__); \
	} while (0)

#endif
