// SPDX-License-Identifier: GPL-2.0
/*
 * The nmi source: the timer of one CPU sends the others an NMI.
 *
 * An x86 NMI does not say who sent it, two may merge into one, and one that no
 * handler claims can panic the machine. So each target has a mailbox, at most one
 * request is outstanding in it, and the handler claims an NMI only for a request.
 *
 * Another NMI can take the request just before ours arrives. If it is an unknown one,
 * ours is reported in its place, which is right. If another handler accounts for it,
 * ours may still be on its way with no request left. For a few periods of grace the
 * handler then claims one NMI that nobody else does.
 */
#include <linux/delay.h>
#include <linux/rcupdate.h>
#include <linux/smp.h>
#include <asm/apic.h>
#include <asm/nmi.h>
#include <trace/events/nmi.h>

#include "collect/probes.h"
#include "sample/sample.h"
#include "source/source.h"
#include "source/timer.h"

#define NMI_NAME "kprof"
#define NO_SENDER UINT_MAX

/* A stray NMI can take the next request in turn, so one is not enough. */
#define GRACE_REQUESTS 3

#define ANSWER_TIMEOUT HZ

/*
 * NMIs that outlast the period would leave their target no time for anything else. So for each
 * period that a request waits, the target is then spared two, up to this long.
 */
#define LONGEST_BACKOFF_NS NSEC_PER_MSEC

/* How long the sender waits for an xAPIC to pass on the last NMI. That takes about 1 us. */
#define ICR_PATIENCE_NS (10 * NSEC_PER_USEC)

enum mailbox_state {
	MAILBOX_CLOSED,
	MAILBOX_EMPTY,
	MAILBOX_REQUESTED,
};

struct mailbox {
	int state;

	/* The sender writes these while the state is EMPTY; the target reads them when REQUESTED. */
	enum kprof_kind kind;
	u64 periods;
	u64 missed;

	u64 unanswered, backoff; /* the sender's own; in periods */

	/* The target's own. NMIs are known by the CPU's count of them. */
	unsigned int answered_in, foreign_in, claimed_in;
	unsigned int summed_in, events; /* what all handlers have handled in that NMI */
	unsigned int multiple_in; /* the last with more than one */
	unsigned long last_ip;
	unsigned int grace;

	bool closing; /* with a request that was never answered, so claim every NMI */
};

static DEFINE_PER_CPU_ALIGNED(struct mailbox, kprof_mailbox);
static struct cpumask started; /* sampled or not */
static struct cpumask recipients; /* the sender's scratch */
static unsigned int sender = NO_SENDER;
static u32 longest_backoff;
static bool is_xapic;

/* The kernel would wait for a busy xAPIC in steps of 100 us, with interrupts off. */
static bool apic_is_ready(void)
{
	u64 deadline = 0;

	while (is_xapic && apic->read(APIC_ICR) & APIC_ICR_BUSY) {
		deadline = deadline ?: ktime_get_ns() + ICR_PATIENCE_NS;
		if (ktime_get_ns() > deadline)
			return false;
		cpu_relax();
	}
	return true;
}

/* Returns whether the target is due an NMI. */
static bool request(struct mailbox *box, enum kprof_kind kind, u64 periods, bool *ready)
{
	/* Pairs with the releases in answer() and open_mailbox(). */
	int state = smp_load_acquire(&box->state);

	if (state == MAILBOX_CLOSED)
		return false;
	if (state == MAILBOX_REQUESTED || box->backoff) {
		box->unanswered += periods;
		box->backoff = state == MAILBOX_REQUESTED ?
				       min_t(u64, box->backoff + 2 * periods, longest_backoff) :
				       box->backoff - min(box->backoff, periods);
		return false;
	}
	*ready = *ready && apic_is_ready();
	if (!*ready) {
		box->unanswered += periods;
		return false;
	}
	box->kind = kind;
	box->periods = periods;
	box->missed = box->unanswered;
	box->unanswered = 0;

	/* Fully ordered; pairs with the acquire in handle_nmi(). It loses to close_mailbox(). */
	return cmpxchg(&box->state, MAILBOX_EMPTY, MAILBOX_REQUESTED) == MAILBOX_EMPTY;
}

/* A round that a busy xAPIC cuts short leaves out different CPUs each time. */
static void send_requests(enum kprof_kind kind, u64 periods)
{
	static unsigned int first;
	bool ready = true;
	unsigned int cpu;

	first = cpumask_next(first, cpu_online_mask);
	if (first >= nr_cpu_ids)
		first = cpumask_first(cpu_online_mask);
	cpumask_clear(&recipients);
	for_each_cpu_wrap(cpu, cpu_online_mask, first) {
		if (!request(per_cpu_ptr(&kprof_mailbox, cpu), kind, periods, &ready))
			continue;
		if (is_xapic)
			apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
		else
			__cpumask_set_cpu(cpu, &recipients);
	}
	if (!cpumask_empty(&recipients))
		apic->send_IPI_mask(&recipients, NMI_VECTOR);
}

/* Two samples can fall close together by chance. Beyond that, this one says nothing of the gap. */
static void answer(struct mailbox *box, struct pt_regs *regs)
{
	enum kprof_context context = sample_context(regs);
	u64 count = 1, now = ktime_get_mono_fast_ns();

	if (box->kind == KPROF_KIND_LATE)
		sample_miss(KPROF_MISS_SENDER, box->periods - 1);
	else if (box->periods <= 2)
		count = box->periods;
	else
		sample_miss(KPROF_MISS_STALLED, box->periods - 1);
	sample_miss(KPROF_MISS_UNANSWERED, box->missed);
	sample_take(regs, context, box->kind, count, now);
	sample_watch_mask(regs, context, now);

	/* Pairs with the acquire in send_requests() and the cmpxchg in close_mailbox(). */
	cmpxchg_release(&box->state, MAILBOX_REQUESTED, MAILBOX_EMPTY);
}

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct mailbox *box = this_cpu_ptr(&kprof_mailbox);
	unsigned int now = compat_nmi_count();
	/* An NMI with two events may have a spare one latched behind it, which the kernel swallows. */
	bool accounted_for =
		box->foreign_in == now || (box->multiple_in == now - 1 && box->last_ip == regs->ip);

	box->last_ip = regs->ip;
	if (box->claimed_in == now - 1 && now - box->foreign_in > 1)
		box->grace = 0;

	/* Pairs with the cmpxchg in send_requests(), and with that in close_mailbox(). */
	if (smp_load_acquire(&box->state) != MAILBOX_REQUESTED) {
		if (!box->grace && !READ_ONCE(box->closing))
			return NMI_DONE;
		if (!accounted_for)
			box->claimed_in = now;
		return NMI_HANDLED;
	}

	if (accounted_for)
		box->grace = GRACE_REQUESTS;
	else if (box->grace)
		box->grace--;
	box->answered_in = now;
	answer(box, regs);
	return NMI_HANDLED;
}

/* The kernel calls this after each handler of each NMI, in an order that is not ours to choose. */
static void handler_ran(void *data, void *handler, s64 duration_ns, int handled)
{
	struct mailbox *box = this_cpu_ptr(&kprof_mailbox);
	unsigned int now = compat_nmi_count();

	box->events = (box->summed_in == now ? box->events : 0) + handled;
	box->summed_in = now;
	if (box->events > 1)
		box->multiple_in = now;
	if (!handled || handler == handle_nmi)
		return;
	box->foreign_in = now;
	if (box->answered_in == box->foreign_in)
		box->grace = GRACE_REQUESTS;
}

static struct probe handler_probe = PROBE(nmi_handler, handler_ran);

static void open_mailbox(unsigned int cpu)
{
	struct sampler *sampler = per_cpu_ptr(&kprof_sampler, cpu);
	struct mailbox *box = per_cpu_ptr(&kprof_mailbox, cpu);

	if (!cpu_is_sampled(cpu))
		return;
	sampler->source = KPROF_SOURCE_NMI;
	sampler->flags = KPROF_CPU_NMI;
	/* Pairs with the acquire in send_requests(). */
	smp_store_release(&box->state, MAILBOX_EMPTY);
}

static void nothing(void *unused)
{
}

static void finish_closing(void *unused)
{
	struct mailbox *box = this_cpu_ptr(&kprof_mailbox);

	sample_miss(KPROF_MISS_UNANSWERED, box->unanswered);
	box->unanswered = 0;
	box->backoff = 0;
	WRITE_ONCE(box->grace, 0);
	WRITE_ONCE(box->closing, false);
}

/* When this returns, no NMI of ours is on its way to that CPU or running there. */
static void close_mailbox(unsigned int cpu)
{
	struct mailbox *box = per_cpu_ptr(&kprof_mailbox, cpu);
	unsigned long deadline = jiffies + ANSWER_TIMEOUT;

	if (READ_ONCE(box->state) == MAILBOX_CLOSED)
		return;
	while (cmpxchg(&box->state, MAILBOX_EMPTY, MAILBOX_CLOSED) != MAILBOX_EMPTY) {
		if (time_after(jiffies, deadline)) {
			WRITE_ONCE(box->closing, true);
			xchg(&box->state, MAILBOX_CLOSED);
			break;
		}
		usleep_range(20, 100);
	}

	/*
	 * A stray may remain. Wait until the sender has left its interrupt, with its last
	 * NMI sent, and then until the target takes an interrupt, which ranks below an NMI.
	 */
	if (sender != NO_SENDER)
		smp_call_function_single(sender, nothing, NULL, true);
	usleep_range(100, 200);
	smp_call_function_single(cpu, finish_closing, NULL, true);
}

/* The one that was asked for; else the highest, and an isolated one only if all are. */
static unsigned int choose_sender(const struct kprof_config *config)
{
	unsigned int cpu, best = NO_SENDER;

	if (config->flags & KPROF_CONFIG_SENDER && cpumask_test_cpu(config->nmi_sender, &started))
		return config->nmi_sender;
	for_each_cpu(cpu, &started)
		if (best == NO_SENDER || compat_cpu_isolated(cpu) <= compat_cpu_isolated(best))
			best = cpu;
	return best;
}

static void hand_over(struct source_setup *setup, unsigned int next)
{
	if (next == sender)
		return;
	if (next != NO_SENDER)
		close_mailbox(next);
	if (sender != NO_SENDER) {
		timer_stop_on(sender);
		if (cpumask_test_cpu(sender, &started))
			open_mailbox(sender);
	}
	sender = next;
	if (next != NO_SENDER) {
		per_cpu(kprof_sampler, next).source = KPROF_SOURCE_TIMER;
		per_cpu(kprof_sampler, next).flags = KPROF_CPU_SENDER;
		timer_start_on(next, setup->period_ns, send_requests);
	}
}

static int nmi_cpu_start(struct source_setup *setup, unsigned int cpu)
{
	cpumask_set_cpu(cpu, &started);

	/* At the start of a run, wait for the last CPU rather than pass the job along. */
	if (cpumask_subset(cpu_active_mask, &started))
		hand_over(setup, choose_sender(&setup->config));
	if (cpu != sender)
		open_mailbox(cpu);
	return 0;
}

static void nmi_cpu_stop(struct source_setup *setup, unsigned int cpu)
{
	cpumask_clear_cpu(cpu, &started);
	close_mailbox(cpu);
	if (cpu == sender)
		hand_over(setup, setup->stopping ? NO_SENDER : choose_sender(&setup->config));
	if (!setup->stopping && cpumask_weight(&started) == 1)
		pr_notice("CPU %u is the last online, and is sampled by its timer\n", sender);
}

static int nmi_prepare(struct source_setup *setup)
{
	int err;

	if (!nmi_source_possible())
		return source_refuse(setup, -ENODEV, "the nmi source needs two CPUs online");
	longest_backoff = LONGEST_BACKOFF_NS / setup->period_ns;
	is_xapic = !x2apic_enabled();
	err = probes_attach(&handler_probe, 1);
	if (err)
		return err;
	err = register_nmi_handler(NMI_LOCAL, handle_nmi, 0, NMI_NAME);
	if (err)
		probes_detach(&handler_probe, 1);
	return err;
}

static void nmi_finish(void)
{
	unregister_nmi_handler(NMI_LOCAL, NMI_NAME);
	probes_detach(&handler_probe, 1);
}

const struct source nmi_source = {
	.prepare = nmi_prepare,
	.finish = nmi_finish,
	.cpu_start = nmi_cpu_start,
	.cpu_stop = nmi_cpu_stop,
};
