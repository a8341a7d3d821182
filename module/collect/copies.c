// SPDX-License-Identifier: GPL-2.0
/*
 * Every sample gets a copy, and so does every wait until a CPU has more than about 2,000 a second.
 * Then the short ones of one thread, kernel stack, program counter and stack pointer are gathered
 * into batches of one length, and share the copy of the wait that opens theirs. A wait is as likely
 * to do that as it is long, so each stack gets its share of the time.
 */
#include <linux/hash.h>
#include <linux/ktime.h>

#include "collect/collector.h"
#include "collect/copies.h"
#include "sample/copy.h"
#include "sample/rings.h"
#include "sample/sample.h"
#include "table/memory.h"

#define WINDOW_SHIFT 26 /* 67 ms */
#define COPIES_IN_WINDOW 128 /* of waits; with more, batches get longer */
#define MOST_IN_WINDOW (4 * COPIES_IN_WINDOW) /* with more, a new kind of short wait gets none */
#define SHORTEST_BATCH_NS (64 * NSEC_PER_USEC)
#define LONGEST_BATCH_NS NSEC_PER_SEC
#define BATCH_BITS 8
#define TIMER_MODE HRTIMER_MODE_REL_PINNED_HARD

struct batch {
	u64 hash; /* of the key, the stack pointer and the bank; a recorder forgets older tickets */
	u64 ticket;
	u64 left_ns;
};

struct copier {
	struct ring *ring;
	bool busy; /* against an NMI, or a probe that fires in a copy's fault */

	u64 window, batch_ns;
	unsigned int in_window;
	struct batch batches[1 << BATCH_BITS];

	/* A task's memory is in reach only once the switch is over, and interrupts are on again. */
	struct irq_work after_switch;
	struct hrtimer timer; /* beside it, for a CPU that may be unable to interrupt itself */
	const struct task_struct *task;
	unsigned long pc, sp;
	u64 ticket;
};

static DEFINE_PER_CPU(struct copier *, kprof_copier);
static struct copier *copiers;
static struct rings *rings;
static struct pid_namespace *namespace;
static atomic_t rings_taken;

/* NULL if this CPU has no ring, or is in the middle of a copy. */
static struct copier *enter(void)
{
	struct copier *copier = __this_cpu_read(kprof_copier);

	if (!copier || READ_ONCE(copier->busy))
		return NULL;
	WRITE_ONCE(copier->busy, true);
	barrier(); /* against an NMI on this CPU, as is the one below */
	return copier;
}

static void leave(struct copier *copier)
{
	barrier();
	WRITE_ONCE(copier->busy, false);
}

static u64 new_ticket(struct copier *copier)
{
	return KPROF_FRAME_TICKET | (u64)(copier - copiers) << KPROF_TICKET_RING_SHIFT |
	       (++copier->ring->tickets ?: ++copier->ring->tickets);
}

static bool write_copy(struct copier *copier, struct pt_regs *regs, u64 ticket)
{
	struct copy_plan plan;
	struct kprof_copy *copy =
		ring_reserve(rings, copier->ring, copy_plan(&plan, current, current->mm, regs));

	if (copy)
		ring_commit(rings, copier->ring, copy_fill(copy, &plan, ticket, namespace));
	return copy;
}

static void copy_for_sample(struct site *site, struct pt_regs *regs)
{
	u64 *ticket = site_ticket(site);
	struct copier *copier = ticket ? enter() : NULL;

	if (ticket)
		*ticket = KPROF_FRAME_TICKET;
	if (!copier)
		return;
	*ticket = new_ticket(copier);
	if (!write_copy(copier, regs && user_mode(regs) ? regs : task_pt_regs(current), *ticket))
		*ticket = KPROF_FRAME_TICKET;
	leave(copier);
}

/* The interrupt may come late, so see that the task is still where it waited. */
static void copy_after_switch(struct irq_work *work)
{
	struct pt_regs *regs = current->mm ? user_regs_of(current) : NULL;
	struct copier *copier = enter();

	if (!copier)
		return;
	if (regs && current == copier->task && instruction_pointer(regs) == copier->pc &&
	    user_stack_pointer(regs) == copier->sp)
		write_copy(copier, regs, copier->ticket);
	copier->task = NULL;
	leave(copier);
}

static enum hrtimer_restart copy_on_timer(struct hrtimer *timer)
{
	copy_after_switch(NULL);
	return HRTIMER_NORESTART;
}

static u64 copy_for_wait(struct copier *copier, struct task_struct *task, struct pt_regs *regs)
{
	u64 ticket = new_ticket(copier);

	if (!(++copier->in_window % COPIES_IN_WINDOW))
		copier->batch_ns =
			clamp_t(u64, 4 * copier->batch_ns, SHORTEST_BATCH_NS, LONGEST_BATCH_NS);
	if (task == current)
		return write_copy(copier, regs, ticket) ? ticket : KPROF_FRAME_TICKET;
	copier->task = task;
	copier->pc = instruction_pointer(regs);
	copier->sp = user_stack_pointer(regs);
	copier->ticket = ticket;
	irq_work_queue(&copier->after_switch);
	if (arch_may_lack_self_ipi())
		hrtimer_start(&copier->timer, 0, TIMER_MODE);
	return ticket;
}

/* Batches get shorter again for each window that had few copies. */
static void start_window(struct copier *copier, u64 window)
{
	unsigned int quiet = min_t(u64, window - copier->window, 32) -
			     (copier->in_window >= COPIES_IN_WINDOW / 2);

	copier->batch_ns >>= quiet;
	if (copier->batch_ns < SHORTEST_BATCH_NS)
		copier->batch_ns = 0;
	copier->window = window;
	copier->in_window = 0;
}

static u64 hash_of(const struct task_site *key, unsigned long sp)
{
	const u64 *word = (const u64 *)key, *end = word + WORDS(task_site_bytes(key));
	u64 hash = sp * GOLDEN_RATIO_64 + this_bank()->serial;

	while (word < end)
		hash = (rol64(hash, 29) ^ *word++) * GOLDEN_RATIO_64;
	return hash;
}

static u64 join_batch(struct copier *copier, const struct task_site *key, struct task_struct *task,
		      u64 ns)
{
	struct pt_regs *regs = task_pt_regs(task);
	u64 now = ktime_get_mono_fast_ns(), hash;
	struct batch *batch;

	if (now >> WINDOW_SHIFT > copier->window)
		start_window(copier, now >> WINDOW_SHIFT);
	if (ns >= copier->batch_ns)
		return copy_for_wait(copier, task, regs);

	hash = hash_of(key, user_stack_pointer(regs));
	batch = &copier->batches[hash >> (64 - BATCH_BITS)];
	if (batch->hash == hash && ns < batch->left_ns) {
		batch->left_ns -= ns;
		return batch->ticket;
	}
	if (batch->hash != hash && copier->in_window >= MOST_IN_WINDOW)
		return KPROF_FRAME_TICKET;

	/* The length varies, or it could keep step with a program that waits in two places in turn. */
	*batch = (struct batch){ hash, copy_for_wait(copier, task, regs),
				 copier->batch_ns / 2 +
					 (hash_64(now, 10) * copier->batch_ns >> 10) };
	return batch->ticket;
}

void copies_end_wait(struct task_site *key, struct task_struct *task, u64 ns)
{
	u64 *ticket = site_ticket(&key->site);
	struct copier *copier = ticket ? enter() : NULL;

	if (ticket)
		*ticket = KPROF_FRAME_TICKET;
	if (!copier)
		return;
	if (task->mm)
		*ticket = join_batch(copier, key, task, ns);
	leave(copier);
}

static size_t copies_bytes(const struct collect_setup *setup)
{
	return setup->rings ? setup->rings->count * sizeof(*copiers) : 0;
}

static int copies_start(struct collect_setup *setup)
{
	unsigned int i;

	if (!setup->rings)
		return -EINVAL;
	copiers = memory_alloc(copies_bytes(setup), __GFP_ZERO, NUMA_NO_NODE);
	if (!copiers)
		return -ENOMEM;
	rings = setup->rings;
	namespace = setup->namespace;
	atomic_set(&rings_taken, 0);
	for (i = 0; i < rings->count; i++) {
		copiers[i].ring = &rings->all[i];
		compat_init_hard_irq_work(&copiers[i].after_switch, copy_after_switch);
		hrtimer_setup(&copiers[i].timer, copy_on_timer, CLOCK_MONOTONIC, TIMER_MODE);
	}
	return 0;
}

/* No CPU has a bank by now, so only the work that is queued can use a copier. */
static void copies_stop(void)
{
	unsigned int cpu, i;

	for (i = 0; i < rings->count; i++) {
		irq_work_sync(&copiers[i].after_switch);
		hrtimer_cancel(&copiers[i].timer);
	}
	for_each_possible_cpu(cpu) {
		per_cpu(kprof_sampler, cpu).on_copy = NULL;
		per_cpu(kprof_copier, cpu) = NULL;
	}
	kvfree(copiers);
}

/* A CPU keeps its ring while it is offline. */
static void copies_before_swap(bool afresh)
{
	unsigned int index;

	__this_cpu_write(kprof_sampler.on_copy, copy_for_sample);
	if (!afresh || __this_cpu_read(kprof_copier))
		return;
	index = atomic_fetch_add_unless(&rings_taken, 1, rings->count);
	if (index < rings->count)
		__this_cpu_write(kprof_copier, &copiers[index]);
}

const struct collector copies_collector = {
	.config_flag = KPROF_CONFIG_COPIES,
	.run_flag = KPROF_RUN_COPIES,
	.shared_bytes = copies_bytes,
	.start = copies_start,
	.stop = copies_stop,
	.before_swap = copies_before_swap,
};
