/* SPDX-License-Identifier: GPL-2.0 */
/* Where each program's threads spent their lives. All times are thread-seconds. */
#ifndef KPROF_ANALYSIS_LEDGER_H
#define KPROF_ANALYSIS_LEDGER_H

#include "analysis/query.h"

/* The keys that tell accounts apart. */
#define LEDGER_KEYS                                                                          \
	(KEY_BIT(KEY_HOST) | KEY_BIT(KEY_PROCESS) | KEY_BIT(KEY_PID) | KEY_BIT(KEY_THREAD) | \
	 KEY_BIT(KEY_CGROUP))

enum ledger_state {
	LEDGER_USER,
	LEDGER_SYSCALL,
	LEDGER_KERNEL, /* of a kernel thread */
	LEDGER_FAULT,
	LEDGER_INTERRUPTED,
	LEDGER_RUNNABLE,
	LEDGER_THROTTLED,
	LEDGER_BLOCKED,
	LEDGER_UNEXPLAINED,
};

/* Its strings belong to the labels and the profile, and are "" where they do not apply. */
struct ledger_entry {
	enum ledger_state state;
	const char *what; /* an image, a system call or an interrupt */
	const char *wait; /* wait, function and lock are for blocked time */
	const char *function;
	const char *lock;
	double seconds; /* the remainder may be negative, since samples are estimates */
};

struct account {
	uint32_t values[NR_KEYS]; /* one for each of the query's keys */
	size_t processes, threads;
	double lifetime;
	double active; /* on a CPU, or waiting for one */
	VEC(struct ledger_entry)
	entries; /* by state, and then the largest first; they sum to lifetime */
};

struct ledger {
	const struct labels *labels;
	const struct query *query;
	VEC(struct account) accounts; /* the most active first */
	double seconds, cpu_seconds, idle_seconds; /* of the whole machine */
};

/* The query may use only LEDGER_KEYS. It and the labels must outlive the ledger. */
void ledger_build(struct ledger *ledger, struct labels *labels, const struct query *query,
		  bool kernel_threads);
void ledger_free(struct ledger *ledger);

const char *ledger_state_name(enum ledger_state state);

/* Whether every run was recorded with --wall. */
bool profile_has_waits(const struct profile *profile);

#endif
