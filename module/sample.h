/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sample path: what a source calls when its tick arrives. Each CPU writes
 * only to its own bank, with interrupts off, so nothing here locks or allocates.
 */
#ifndef KPROF_SAMPLE_H
#define KPROF_SAMPLE_H

#include <linux/hardirq.h>
#include <linux/irq_work.h>
#include <linux/kprof.h>
#include <linux/percpu.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

#include "arch/irq.h"
#include "histogram.h"
#include "memory.h"
#include "orc.h"
#include "tasks.h"

/* A sample's key is this word, in a recording a struct sample_origin, and then its addresses. */
union sample_head {
	struct {
		u8 context;
		u8 kind : 4;
		u8 flags : 4; /* KPROF_SAMPLE_* */
		u8 kernel_depth;
		u8 user_depth;
		u32 irq; /* as in struct kprof_sample_record */
	};
	u64 word;
};

struct recorded_key {
	union sample_head head;
	struct sample_origin origin;
	u64 frames[2 * KPROF_MAX_DEPTH];
};

static inline u32 recorded_key_words(const struct recorded_key *key)
{
	return WORDS(offsetof(struct recorded_key, frames)) + key->head.kernel_depth +
	       key->head.user_depth;
}

struct sample_value {
	u64 count;
	u64 first_ns;
	u64 last_ns;
};

struct moment {
	u64 number; /* CLOCK_MONOTONIC >> KPROF_MOMENT_SHIFT */
	u32 counts[KPROF_NR_CONTEXTS];
};

/* A fold is asked for at half of this: after 17 s, longer than a recorder ever waits. */
#define BANK_MOMENTS 1024

struct tally {
	u64 active_ns;
	u64 taken;
	u64 dropped[KPROF_NR_DROPS];
	u64 missed[KPROF_NR_MISSES];
	u64 paused, stall_squares, steal_ns; /* as in struct kprof_cpu_record */
	u64 events; /* that the PMU counted */
	u64 irqs_dropped, irqs_untraced;
	u64 waits_dropped;
};

/* All that one CPU counts between two folds. It is swapped whole, so it is consistent. */
struct bank {
	struct histogram samples;
	struct histogram irqs;
	struct irq_value *recent_irqs[16]; /* values in that table, by line */
	struct tally tally;
	bool fold_requested;

	/* For a recording. */
	struct pid_namespace *namespace; /* NULL in the load-time run */
	bool stacks;
	struct orc_cache *orc; /* NULL without stacks, or with another unwinder */
	struct histogram waits; /* with no memory unless they are wanted */
	struct moment *moments, *moment; /* all, and the last in use; the first stands for none */
	struct recorded_key key; /* too large for an interrupt's stack */
};

struct sampler {
	struct bank *bank; /* NULL while this CPU is not sampled */
	u64 since_ns; /* when it got that bank */
	u64 steal_ns; /* the kernel's count at since_ns */
	unsigned int irqs_untraced; /* likewise */
	u32 irq[KPROF_NR_CONTEXTS]; /* what each context is serving, for sample_head.irq */
	u16 source; /* these two are the source's to set, for the audit */
	u16 flags;
	struct irq_work fold_request;
};

DECLARE_PER_CPU_ALIGNED(struct sampler, kprof_sampler);

/* Under the hotplug lock. */
static inline bool cpu_is_sampled(unsigned int cpu)
{
	return per_cpu(kprof_sampler, cpu).bank;
}

/* request_fold is called, maybe in an interrupt, when a bank is filling up. */
void sample_init(void (*request_fold)(struct irq_work *work));

/* Waits for those calls. No CPU may have a bank. */
void sample_exit(void);

/*
 * Gives this CPU another bank, or none. Call it with interrupts off. An NMI that
 * uses the old bank ends before this returns, so the old bank is then quiet.
 */
void sample_set_bank(struct bank *bank);

/* Counts the interrupted code count times. For hard interrupts and NMIs; regs may be NULL. */
void sample_take(struct pt_regs *regs, enum kprof_kind kind, u64 count, u64 now);

/* Counts a handler that has just held the timer off. */
void sample_charge(unsigned int irq, void *handler, u64 count, u64 now);

/* Asks for a fold soon, once for each bank. */
void sample_request_fold(struct bank *bank);

/* For a tick. A virtual machine's time is user time, as it is in /proc/stat. */
static inline enum kprof_context sample_context(struct pt_regs *regs)
{
	if (user_mode(regs))
		return KPROF_CONTEXT_USER;
	if (arch_interrupted_hardirq(regs))
		return KPROF_CONTEXT_HARDIRQ;
	if (in_serving_softirq())
		return KPROF_CONTEXT_SOFTIRQ;
	if (unlikely(current->flags & PF_VCPU))
		return KPROF_CONTEXT_USER;
	return is_idle_task(current) ? KPROF_CONTEXT_IDLE : KPROF_CONTEXT_KERNEL;
}

void sample_miss(enum kprof_miss cause, u64 periods);

#endif
