/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The deferred work that a CPU is serving at each level, and its own time. For that CPU with
 * interrupts off, between serving_start() and serving_stop(). An NMI may only read the frames.
 */
#ifndef KPROF_COLLECT_SERVING_H
#define KPROF_COLLECT_SERVING_H

#include <linux/ktime.h>

#include "collect/collector.h"
#include "collect/irqs.h"

/* An IPI, its callback, and a timer that this runs; with room to spare. */
#define MAX_HARD_FRAMES 4

/* The object of a frame whose end no probe sees. It ends with its IPI, or at the next callback. */
#define OPEN_ENDED ((const void *)-1L)

struct work_frame {
	enum kprof_work type; /* none: a free frame, or kprof's own tick */
	const void *object; /* that the end is reported with; only compared */
	unsigned long function; /* for a kind of IPI, the code that serves it */
	u64 since; /* on its level's clock */
};

/* It can sleep, and go on on another CPU. */
struct thread_frame {
	struct work_frame frame;
	u64 own_ns; /* before frame.since */
};

struct serving {
	/* With interrupts off. hard[0] stays free, for top to point at. */
	struct work_frame *top;
	struct work_frame hard[1 + MAX_HARD_FRAMES];
	u64 resumed_ns; /* when top last changed */
	u64 in_handlers_ns; /* the time of frames inside a handler, whose own time includes it */
	bool expects_calls; /* top is an IPI that has not yet taken its list of calls */
	bool has_later_calls; /* that list has some that run after irq_work, and begin unseen */
	bool call_ended; /* at resumed_ns, and top is its IPI, which has run nothing since */

	struct work_frame soft;
	u64 masked_ns; /* for a timer that runs with interrupts off, when it began; else 0 */
	u64 polled; /* the softirq clock at the end of the last NAPI poll */
	u64 poll_softirq; /* softirq_began() of the sample that the log has as in_poll */

	struct thread_frame thread;
	const struct task_struct
		*leaving; /* it stays current for a moment after that is restored */

	/* The last NAPI threads that were new to this CPU. Each only ever runs one function. */
	struct poller {
		pid_t pid;
		unsigned long function;
	} pollers[8];
	unsigned int next_poller;

	/* Values in the bank's tables, or NULL. */
	struct {
		struct durations *callbacks[64], *kinds[KPROF_NR_WORK_TYPES];
		u64 *sender;
	} recent;
};

extern struct serving __percpu *kprof_serving;

int serving_start(void);
void serving_stop(void);
void serving_before_swap(bool afresh);

/* Gives a poll that has just ended the samples that were taken in it. */
void serving_name_poll(struct serving *state, struct log *log, enum kprof_context context,
		       unsigned long function);

/* Gives the samples that are due to the top frame, or else to the handler that is running. */
void serving_charge(struct serving *state, u64 now);

/*
 * Gives the samples that were due by then to the handler or callback, if any, that has had
 * interrupts off in that context. This one may be called without serving_start().
 */
void serving_charge_until(enum kprof_context context, u64 time);

static __always_inline bool in_timed_softirq(void)
{
	return __this_cpu_read(kprof_irq_state.soft_task) == current;
}

/* What code in that context is serving, or NULL. */
static __always_inline const struct work_frame *serving_frame(const struct serving *state,
							      enum kprof_context context)
{
	const struct work_frame *frame = READ_ONCE(state->top);

	if (frame->type)
		return frame;

	/* On PREEMPT_RT, a frame from before this softirq is that of one that was preempted. */
	if (context == KPROF_CONTEXT_SOFTIRQ && in_timed_softirq() &&
	    state->soft.since >= softirq_began(this_cpu_ptr(&kprof_irq_state)))
		frame = &state->soft;
	else if (context == KPROF_CONTEXT_KERNEL && current != state->leaving)
		frame = &state->thread.frame;
	return frame->type ? frame : NULL;
}

static __always_inline bool has_callback(enum kprof_work type)
{
	return type < KPROF_WORK_RESCHEDULE;
}

/* NULL if the table is full. The device may be NULL. */
static __always_inline struct durations *work_value(struct serving *state, struct bank *bank,
						    enum kprof_work type, unsigned long function,
						    const char *device)
{
	struct durations **recent =
		&state->recent.callbacks[((function >> 4) + ((unsigned long)device >> 12) + type) %
					 ARRAY_SIZE(state->recent.callbacks)];

	if (!has_callback(type)) {
		recent = &state->recent.kinds[type];
		if (unlikely(!*recent))
			*recent = durations_find(bank, COLLECT_WORK, type, 0, 0, NULL);
		return *recent;
	}
	if (unlikely(!*recent || durations_key(*recent)->function != function ||
		     durations_key(*recent)->type != type ||
		     durations_key(*recent)->name != (unsigned long)device))
		*recent = durations_find(bank, COLLECT_WORK, type, 0, function, device);
	return *recent;
}

/* One run has ended. It took ns, of which the total already has counted_ns. */
static __always_inline void count_work(struct serving *state, struct bank *bank,
				       enum kprof_work type, unsigned long function,
				       const char *device, u64 ns, u64 counted_ns)
{
	struct durations *value = work_value(state, bank, type, function, device);

	if (unlikely(!value)) {
		bank->tally.work_dropped++;
		return;
	}
	value->totals.total_ns += ns - counted_ns;
	durations_count(value, 1, ns);
}

static __always_inline u64 hard_clock(const struct serving *state, u64 now)
{
	return now - __this_cpu_read(kprof_irq_state.hard_ns) - state->in_handlers_ns;
}

/* The CPU must have a bank. */
static __always_inline void begin_hard(struct serving *state, enum kprof_work type,
				       const void *object, unsigned long function, u64 now)
{
	struct work_frame *frame = state->top + 1;

	if (unlikely(frame > &state->hard[MAX_HARD_FRAMES])) {
		this_bank()->tally.work_dropped++;
		return;
	}
	if (type && sample_is_due(now))
		serving_charge(state, now);
	*frame = (struct work_frame){ type, object, function, hard_clock(state, now) };
	state->resumed_ns = now;

	/* Against an NMI on this CPU, which reads the frame in serving_frame(). */
	barrier();
	state->top = frame;
}

/* Ends the top frame, which has that type. The IPI that takes a CPU's bank away ends without one. */
static __always_inline void end_hard(struct serving *state, enum kprof_work type, u64 now)
{
	struct work_frame *frame = state->top;
	u64 ns = time_since(hard_clock(state, now), frame->since);
	struct bank *bank = this_bank();

	if (likely(bank && type)) {
		if (sample_is_due(now))
			serving_charge(state, now);
		count_work(state, bank, type, frame->function, NULL, ns, 0);
	}
	if (__this_cpu_read(kprof_irq_state.inner.action))
		state->in_handlers_ns += ns;
	else
		__this_cpu_add(kprof_irq_state.hard_ns, ns);
	state->resumed_ns = now;
	state->top = frame - 1;
}

/* These two are for a callback in a softirq, and turn interrupts off themselves. */
static __always_inline void begin_soft(enum kprof_work type, const void *object, void *function)
{
	const struct irq_state *irqs;
	struct serving *state;
	unsigned long flags;

	local_irq_save(flags);
	irqs = this_cpu_ptr(&kprof_irq_state);
	state = this_cpu_ptr(kprof_serving);
	if (likely(irqs->soft_task == current)) {
		u64 now = ktime_get_ns();

		state->soft.object = object;
		state->soft.function = function_address(function);
		state->soft.since = softirq_clock(irqs, now);
		if (type == KPROF_WORK_TIMER)
			state->masked_ns = irqs_disabled_flags(flags) ? now : 0;

		/* As in begin_hard(). */
		barrier();
		state->soft.type = type;
	}
	local_irq_restore(flags);
}

static __always_inline void end_soft(enum kprof_work type, const void *object)
{
	const struct irq_state *irqs;
	struct serving *state;
	unsigned long flags;

	local_irq_save(flags);
	irqs = this_cpu_ptr(&kprof_irq_state);
	state = this_cpu_ptr(kprof_serving);
	if (likely(irqs->soft_task == current && state->soft.object == object)) {
		u64 now = ktime_get_ns();

		if (type == KPROF_WORK_TIMER && state->masked_ns && sample_is_due(now))
			sample_charge(KPROF_CONTEXT_SOFTIRQ, state->soft.function, state->masked_ns,
				      now);
		count_work(state, this_bank(), type, state->soft.function, NULL,
			   time_since(softirq_clock(irqs, now), state->soft.since), 0);
		state->soft.type = KPROF_WORK_NONE;
		state->soft.object = NULL;
	}
	local_irq_restore(flags);
}

#endif
