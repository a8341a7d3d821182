/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sample path: what a source calls when its tick arrives. Each CPU writes only to its own
 * bank, with interrupts off, so nothing here locks or allocates.
 */
#ifndef KPROF_SAMPLE_SAMPLE_H
#define KPROF_SAMPLE_SAMPLE_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/percpu.h>

#include "sample/task.h"
#include "table/bank.h"

/*
 * Something kept interrupts off between these times, and a sample fell due by the end of that.
 * Returns how many fell due in between, which are then the caller's to count. goes_on: it is no
 * handler, but a part of the code that the tick is waiting for.
 */
typedef u64 handler_hook(u64 from, u64 to, bool goes_on);

/* Fills in the work of a sample that is being logged. */
typedef void work_hook(struct log *log, struct log_entry *entry);

/* May link a sample that is being logged to a lock. regs may be NULL. It fell due at that time. */
typedef void lock_hook(struct site *site, struct pt_regs *regs, u64 due_ns);

/* Gives a ticket to a stack of the current task, if it has a place for one. regs may be NULL. */
typedef void copy_hook(struct site *site, struct pt_regs *regs);

/* A stretch of at least KPROF_LEAST_LATENCY_NS, somewhere between these times. */
struct delay {
	u64 from, to, ns;
};

/* With regs, the code there has just turned interrupts on. Without, the CPU was stopped. */
typedef void delay_hook(struct pt_regs *regs, struct delay delay);

/* The thread on this CPU lost that many periods to a stall. */
typedef void stall_hook(u64 periods);

struct sampler {
	struct bank *bank; /* NULL while this CPU is not sampled */
	pid_t logged_tid; /* of the task that the bank's log names last */
	u32 irq[KPROF_NR_CONTEXTS]; /* what each context is serving, for key_head.irq */

	/* Sources and collectors meet here. Each sets its hook on this CPU, with interrupts off. */
	u64 due_ns; /* when the source's next sample is due; U64_MAX if it has no handler_hook */
	handler_hook *on_handler;
	const struct hrtimer *timer; /* the source's, if it has a handler_hook */
	stall_hook *on_stall; /* or NULL */
	work_hook *on_work; /* or NULL; only for a bank that takes stacks */
	lock_hook *on_lock; /* likewise */
	copy_hook *on_copy; /* likewise */
	delay_hook *on_delay; /* set while there is a bank */
	u64 held_off_ns; /* when the last late or charged sample fell due */
	u64 unmasked_ns; /* when the code of the last late one turned interrupts on */

	u16 source, flags; /* as in struct kprof_cpu_record; the source sets them */
	u64 since_ns; /* where the bank's active time begins; 0 once it has ended */
	u64 steal_ns; /* the kernel's count when it got the bank */
	unsigned int irqs_untraced; /* likewise */
	struct irq_work flush_request;
	struct irq_work unmask_watch;
	u64 masked_ns; /* when an NMI queued that, or 0 */
};

DECLARE_PER_CPU_ALIGNED(struct sampler, kprof_sampler);

/* Under the hotplug lock. */
static inline bool cpu_is_sampled(unsigned int cpu)
{
	return per_cpu(kprof_sampler, cpu).bank;
}

static __always_inline struct bank *this_bank(void)
{
	return __this_cpu_read(kprof_sampler.bank);
}

/* request_flush is called, maybe in an interrupt, when a bank is filling up. */
void sample_init(void (*request_flush)(struct irq_work *work));

/* Waits for those calls. No CPU may have a bank. */
void sample_exit(void);

/*
 * Gives this CPU another bank, or none. An NMI that uses the old bank ends before this
 * returns, so the old bank is then quiet.
 */
void sample_set_bank(struct bank *bank);

/*
 * The timer starts and stops in interrupts of its own, some time after the bank comes and before
 * it goes. With these it keeps that time out of the CPU's active time.
 */
void sample_begin_active(u64 now);
void sample_end_active(u64 now);

/* Asks for a flush soon, once for each bank. */
void sample_request_flush(struct bank *bank);

/* For a tick. A virtual machine's time is user time, as it is in /proc/stat. */
static __always_inline enum kprof_context sample_context(struct pt_regs *regs)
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

/* Counts the interrupted code count times. For hard interrupts and NMIs. */
void sample_take(struct pt_regs *regs, enum kprof_context context, enum kprof_kind kind, u64 count,
		 u64 now);

/* For a tick that came when the interrupted code turned interrupts on. Other handlers may run first. */
void sample_take_late(struct pt_regs *regs, enum kprof_context context, u64 count, u64 due_ns,
		      u64 unmasked_ns, u64 now);

/* For the same code: an address in the function that had kept them off. */
unsigned long sample_masker(struct pt_regs *regs);

/* For an NMI. If it found interrupts off, this finds out for how much longer. */
void sample_watch_mask(struct pt_regs *regs, enum kprof_context context, u64 now);

static inline void sample_delay(struct pt_regs *regs, struct delay delay)
{
	if (this_bank() && delay.ns >= KPROF_LEAST_LATENCY_NS)
		__this_cpu_read(kprof_sampler.on_delay)(regs, delay);
}

static __always_inline void sample_copy_stack(struct site *site, struct pt_regs *regs)
{
	copy_hook *on_copy = __this_cpu_read(kprof_sampler.on_copy);

	if (on_copy)
		on_copy(site, regs);
}

/* For a tick that came with no registers. */
void sample_drop(u64 count);

/* Whether a sample has fallen due by then that its tick has not taken. Only with a bank. */
static __always_inline bool sample_is_due(u64 now)
{
	return unlikely(__this_cpu_read(kprof_sampler.due_ns) <= now);
}

/* If so: gives that function the samples of the time for which it has just kept interrupts off. */
void sample_charge(enum kprof_context context, unsigned long function, u64 from, u64 to);

/* The same for a site that has been spinning. Only in a recording that takes stacks. */
void sample_charge_site(const struct site *site, enum kprof_context context, u64 from, u64 to);

void sample_miss(enum kprof_miss cause, u64 periods);

#endif
