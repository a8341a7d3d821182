// SPDX-License-Identifier: GPL-2.0
/*
 * A softirq acts for whoever raised it: a NIC's for its IRQ, and the loopback's for the thread that
 * sent the packet. With several, or none that was seen, it stands for itself.
 */
#include <linux/interrupt.h>
#include <trace/events/irq.h>
#include <trace/events/timer.h>

#include "collect/irqs.h"
#include "collect/probes.h"
#include "collect/wakers.h"
#include "symbols/kernel.h"
#include "table/memory.h"

/* Only the parties of the links are used. */
struct wakers {
	unsigned long hard_timer, soft_timer; /* the function that is running, or 0 */
	struct link softirq; /* of the one that began last */
	const struct task_struct *soft_task; /* that runs it; only compared */
	struct link raised_by[NR_SOFTIRQS];
};

static struct wakers __percpu *wakers __read_mostly;
static struct pid_namespace *namespace __read_mostly;

static __always_inline void set_party(struct link *link, enum kprof_party party, u32 number,
				      unsigned long timer)
{
	link->party = party;
	link->number = number;
	memset(link->thread, 0, sizeof(link->thread));
	link->timer = timer;
}

/* The line plus one, or 0. */
static u32 waking_irq(const struct task_struct *woken)
{
	struct irq_state *state = this_cpu_ptr(&kprof_irq_state);

	if (!woken || woken->pid != state->wanted_thread)
		return __this_cpu_read(kprof_sampler.irq[KPROF_CONTEXT_HARDIRQ]);
	state->wanted_thread = 0;
	return state->wanted_by_irq + 1;
}

static noinline void waker_in_interrupt(struct link *link, const struct task_struct *woken)
{
	const struct wakers *state = this_cpu_ptr(wakers);
	unsigned long timer = hardirq_count() ? state->hard_timer : state->soft_timer;
	u32 irq = waking_irq(woken);

	/* On PREEMPT_RT, one softirq can begin while another is preempted. */
	if (!hardirq_count() && state->soft_task != current) {
		set_party(link, KPROF_PARTY_INTERRUPT, 0, 0);
	} else if (timer) {
		set_party(link, KPROF_PARTY_TIMER, 0, timer);
	} else if (hardirq_count()) {
		set_party(link, irq ? KPROF_PARTY_IRQ : KPROF_PARTY_INTERRUPT, irq ? irq - 1 : 0,
			  0);
	} else {
		link->party = state->softirq.party;
		link->number = state->softirq.number;
		memcpy(link->thread, state->softirq.thread, sizeof(link->thread));
	}
}

/* The idle thread runs what an IPI would have, if it was polling. */
void waker_now(struct link *link, const struct task_struct *woken)
{
	if (unlikely(hardirq_count() || in_serving_softirq())) {
		waker_in_interrupt(link, woken);
	} else if (unlikely(!current->pid)) {
		set_party(link, KPROF_PARTY_INTERRUPT, 0, 0);
	} else {
		link->party = KPROF_PARTY_THREAD;
		link->number = likely(namespace == &init_pid_ns) ?
				       current->pid :
				       task_pid_nr_ns(current, namespace);
		memcpy(link->thread, current->comm, sizeof(link->thread));
	}
}

/* Softirqs are raised with interrupts off. The tick and IPIs raise them for no one in particular. */
static void softirq_raised(void *data, unsigned int number)
{
	struct link *earlier = &this_cpu_ptr(wakers)->raised_by[number], now = {};

	waker_now(&now, NULL);
	if ((now.party != KPROF_PARTY_THREAD && now.party != KPROF_PARTY_IRQ) ||
	    (earlier->party && (earlier->party != now.party || earlier->number != now.number)))
		set_party(&now, KPROF_PARTY_SOFTIRQ, number, 0);
	*earlier = now;
}

static void softirq_begins(void *data, unsigned int number)
{
	struct wakers *state;
	unsigned long flags;

	local_irq_save(flags);
	state = this_cpu_ptr(wakers);
	state->soft_timer = 0;
	state->soft_task = current;
	state->softirq = state->raised_by[number];
	state->raised_by[number].party = KPROF_PARTY_UNKNOWN;
	if (!state->softirq.party)
		set_party(&state->softirq, KPROF_PARTY_SOFTIRQ, number, 0);
	local_irq_restore(flags);
}

static void set_timer(unsigned long function)
{
	if (hardirq_count())
		this_cpu_write(wakers->hard_timer, function);
	else
		this_cpu_write(wakers->soft_timer, function);
}

static void timer_begins(void *data, struct timer_list *timer, unsigned long base_clock)
{
	set_timer(function_address(timer->function));
}

static void timer_ends(void *data, struct timer_list *timer)
{
	set_timer(0);
}

static void hrtimer_begins(void *data, struct hrtimer *timer, compat_hrtimer_now unused)
{
	set_timer(function_address(compat_hrtimer_function(timer)));
}

static void hrtimer_ends(void *data, struct hrtimer *timer)
{
	set_timer(0);
}

/* Ends first, so that nothing is seen without its end. */
static struct probe probes[] = {
	PROBE(timer_expire_exit, timer_ends),	  PROBE(timer_expire_entry, timer_begins),
	PROBE(hrtimer_expire_exit, hrtimer_ends), PROBE(hrtimer_expire_entry, hrtimer_begins),
	PROBE(softirq_entry, softirq_begins),	  PROBE(softirq_raise, softirq_raised),
};

int wakers_start(struct pid_namespace *wanted)
{
	namespace = wanted;
	wakers = alloc_percpu_gfp(struct wakers, GFP_QUIET);
	return wakers ? probes_attach(probes, ARRAY_SIZE(probes)) : -ENOMEM;
}

void wakers_stop(void)
{
	probes_detach(probes, ARRAY_SIZE(probes));
	free_percpu(wakers);
	wakers = NULL;
}
