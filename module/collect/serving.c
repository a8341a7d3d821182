// SPDX-License-Identifier: GPL-2.0
/* Ties samples to the work that they fell in. */
#include "collect/serving.h"
#include "table/memory.h"

struct serving __percpu *kprof_serving __read_mostly;

int serving_start(void)
{
	unsigned int cpu;

	kprof_serving = alloc_percpu_gfp(struct serving, GFP_QUIET);
	if (!kprof_serving)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(kprof_serving, cpu)->top = per_cpu_ptr(kprof_serving, cpu)->hard;
	return 0;
}

/* No CPU has a bank by now, so none can be in the hook. */
void serving_stop(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(kprof_sampler, cpu).on_work = NULL;
	free_percpu(kprof_serving);
	kprof_serving = NULL;
}

/* A poll is reported only when it has ended, so its samples are named then. */
static void await_poll(struct serving *state, struct log *log, struct log_entry *entry)
{
	enum kprof_context context = entry->site.head.context;

	if (context == KPROF_CONTEXT_SOFTIRQ) {
		u64 began = softirq_began(this_cpu_ptr(&kprof_irq_state));

		if (state->poll_softirq != began)
			log->in_poll[context] = NULL;
		state->poll_softirq = began;
	}
	if (!log->in_poll[context])
		log->in_poll[context] = entry;
}

/* A work_hook. */
static void name_work(struct log *log, struct log_entry *entry)
{
	struct serving *state = this_cpu_ptr(kprof_serving);
	struct site *site = &entry->site;
	const struct work_frame *frame = serving_frame(state, site->head.context);

	if (frame && frame->type != KPROF_WORK_NAPI) {
		site->head.work = frame->type;
		site->callback = has_callback(frame->type) ? frame->function : 0;
	} else if (frame || (site->head.context == KPROF_CONTEXT_SOFTIRQ &&
			     site->head.irq == NET_RX_SOFTIRQ + 1 && in_timed_softirq())) {
		await_poll(state, log, entry);
	}
}

/* An NMI may add to the log meanwhile, but only ever a whole entry. */
void serving_name_poll(struct serving *state, struct log *log, enum kprof_context context,
		       unsigned long function)
{
	u64 marked_in = READ_ONCE(state->poll_softirq);
	struct log_entry *entry;

	/* In this order, or an NMI in await_poll() could make a stale mark look new. */
	barrier();
	entry = READ_ONCE(log->in_poll[context]);
	WRITE_ONCE(log->in_poll[context], NULL);
	if (context == KPROF_CONTEXT_SOFTIRQ &&
	    marked_in != softirq_began(this_cpu_ptr(&kprof_irq_state)))
		return;
	for (; (void *)entry != READ_ONCE(log->end); entry = log_next(entry)) {
		if (!entry->count || entry->site.head.context != context || entry->site.head.work)
			continue;
		entry->site.head.work = KPROF_WORK_NAPI;
		entry->site.callback = function;
	}
}

void serving_charge(struct serving *state, u64 now)
{
	const struct irq_state *irqs = this_cpu_ptr(&kprof_irq_state);

	if (state->top->type)
		sample_charge(KPROF_CONTEXT_HARDIRQ, state->top->function, state->resumed_ns, now);
	else if (state->top == state->hard && irqs->inner.action)
		sample_charge(KPROF_CONTEXT_HARDIRQ, function_address(irqs->inner.action->handler),
			      irqs->resumed_ns, now);
}

void serving_charge_until(enum kprof_context context, u64 time)
{
	const struct serving *state = kprof_serving ? this_cpu_ptr(kprof_serving) : NULL;
	const struct irq_state *irqs = this_cpu_ptr(&kprof_irq_state);
	unsigned long function = 0;
	u64 from = U64_MAX;

	if (context == KPROF_CONTEXT_HARDIRQ && state && state->top->type) {
		function = state->top->function;
		from = state->resumed_ns;
	} else if (context == KPROF_CONTEXT_HARDIRQ && irqs->inner.action) {
		function = function_address(irqs->inner.action->handler);
		from = irqs->resumed_ns;
	} else if (context == KPROF_CONTEXT_SOFTIRQ && state &&
		   state->soft.type == KPROF_WORK_TIMER && state->masked_ns) {
		function = state->soft.function;
		from = state->masked_ns;
	}
	if (from < time)
		sample_charge(context, function, from, time);
}

void serving_before_swap(bool afresh)
{
	struct serving *state = this_cpu_ptr(kprof_serving);

	memset(&state->recent, 0, sizeof(state->recent));
	__this_cpu_write(kprof_sampler.on_work, name_work);
	if (afresh)
		state->soft = (struct work_frame){};
}
