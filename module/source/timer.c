// SPDX-License-Identifier: GPL-2.0
/*
 * The timer source: a pinned high-resolution timer on each CPU. It needs no hardware
 * support, but cannot fire while interrupts are off. Samples that fall due in a
 * handler are charged to it, and others that had to wait are marked late.
 */
#include <linux/random.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "sample.h"
#include "source/source.h"
#include "source/timer.h"
#include "source/unmask.h"

/* Hard, or PREEMPT_RT would run the callback in a thread, away from the interrupted code. */
#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

#define LEAST_DELAY_NS (5 * NSEC_PER_USEC)

#define SHORT_PERIOD_NS (200 * NSEC_PER_USEC)
#define CROWDING_LIMIT 16
#define LONGEST_REST_NS (50 * NSEC_PER_MSEC)

DEFINE_PER_CPU(struct ticker, kprof_ticker);

/* Follows about the tenth percentile of the delays, which masked code does not move. */
static bool is_unusual_delay(struct ticker *ticker, u64 delay)
{
	u32 usual = ticker->usual_delay_ns;

	if (delay > usual)
		ticker->usual_delay_ns = min(usual + usual / 64 + 16, ticker->pace.period_ns);
	else
		ticker->usual_delay_ns = usual - usual / 8;
	return delay > 3ULL * usual + LEAST_DELAY_NS;
}

static void count_stall(u64 periods, u64 ns)
{
	struct tally *tally = &__this_cpu_read(kprof_sampler.bank)->tally;

	if (ns > LONGEST_HOLD_OFF_NS)
		tally->paused += periods;
	else
		tally->stall_squares += periods * periods;
	sample_miss(KPROF_MISS_STALLED, periods);
}

/*
 * Several periods go to one address only if the CPU is known to have spent them all
 * there: masked, or waking from idle. Two can also fall close together by chance.
 */
static __always_inline enum kprof_kind take(struct ticker *ticker, u64 due, u64 delay, u64 now)
{
	struct pt_regs *regs = get_irq_regs();
	enum kprof_context context = regs ? sample_context(regs) : KPROF_CONTEXT_USER;
	bool late = context != KPROF_CONTEXT_USER && context != KPROF_CONTEXT_IDLE &&
		    was_held_off(regs, is_unusual_delay(ticker, delay));
	enum kprof_kind kind = late ? KPROF_KIND_LATE : KPROF_KIND_EXACT;

	if (unlikely(!__this_cpu_read(kprof_sampler.bank)))
		return kind;
	if (unlikely(due > 1) && delay >= ticker->pace.period_ns) {
		if (delay > LONGEST_HOLD_OFF_NS || !(late || context == KPROF_CONTEXT_IDLE)) {
			count_stall(due - 1, delay);
			due = 1;
		} else if (!late) {
			__this_cpu_read(kprof_sampler.bank)->tally.stall_squares +=
				(due - 1) * (due - 1);
		}
	}
	sample_take(late ? unmasked_at(regs, &ticker->regs) : regs, kind, due, now);
	return kind;
}

/*
 * On a slow machine, a tick can last until the next is due, and nothing else runs. Such ticks
 * are all delayed. So are those after masked code or a deep sleep, but they are quick and far
 * apart. Most of a tick is outside this callback, so its length stands in for the whole.
 */
static bool is_crowded(const struct ticker *ticker, u64 began, u64 now)
{
	u32 period = ticker->pace.period_ns;

	if (is_idle_task(current) && !in_serving_softirq() && !need_resched())
		return false;
	if (period >= SHORT_PERIOD_NS)
		return now - began >= period / 4;
	return began - ticker->last_ns < period + 8 * (now - began);
}

/* When most ticks are crowded, the timer rests for as long as that has gone on. */
static noinline void note_delayed_tick(struct ticker *ticker, u64 began)
{
	u64 now = ktime_get_ns();

	if (!is_crowded(ticker, began, now))
		ticker->crowding -= !!ticker->crowding;
	else if (!ticker->crowding++)
		ticker->crowded_ns = began;
	ticker->last_ns = now;
	if (ticker->crowding < CROWDING_LIMIT)
		return;
	ticker->crowding = 0;
	ticker->rested = pace_advance(&ticker->pace,
				      now + min_t(u64, now - ticker->crowded_ns, LONGEST_REST_NS));
}

static noinline void end_rest(struct ticker *ticker)
{
	if (__this_cpu_read(kprof_sampler.bank))
		sample_miss(KPROF_MISS_RESTED, ticker->rested);
	ticker->unsent += ticker->rested;
	ticker->rested = 0;
}

static enum hrtimer_restart timer_tick(struct hrtimer *timer)
{
	struct ticker *ticker = container_of(timer, struct ticker, timer);
	enum kprof_kind kind = KPROF_KIND_EXACT;
	u64 now = ktime_get_ns();
	u64 delay = now - ticker->pace.due_ns;
	u64 due = pace_advance(&ticker->pace, now);

	if (unlikely(ticker->rested))
		end_rest(ticker);
	if (unlikely(ticker->overdue)) {
		due += ticker->overdue;
		delay = now - ticker->overdue_ns;
		ticker->overdue = 0;
	}
	if (likely(due))
		kind = take(ticker, due, delay, now);
	if (ticker->relay && due + ticker->unsent) {
		ticker->relay(ticker->unsent ? KPROF_KIND_LATE : kind, due + ticker->unsent);
		ticker->unsent = 0;
	}
	if (unlikely(due && delay >= ticker->pace.period_ns / 2)) {
		note_delayed_tick(ticker, now);
	} else {
		ticker->crowding -= !!ticker->crowding;
		ticker->last_ns = now;
	}
	hrtimer_set_expires(timer, ticker->pace.due_ns);
	return HRTIMER_RESTART;
}

/* The timer's interrupt is pending meanwhile. It then finds these samples gone. */
void timer_charge_due(u64 from, u64 to, unsigned int irq, void *handler)
{
	struct ticker *ticker = this_cpu_ptr(&kprof_ticker);
	u64 due;

	if (!ticker->overdue)
		ticker->overdue_ns = ticker->pace.due_ns;
	ticker->overdue += pace_advance(&ticker->pace, from);

	due = pace_advance(&ticker->pace, to);
	ticker->unsent += due;
	if (due > 1 && to - from > LONGEST_HOLD_OFF_NS) {
		count_stall(due - 1, to - from);
		due = 1;
	}
	if (due)
		sample_charge(irq, handler, due, to);
}

struct start_request {
	u32 period_ns;
	timer_relay *relay;
	u64 seed; /* on PREEMPT_RT, drawing one can sleep */
};

static void start_here(void *data)
{
	struct ticker *ticker = this_cpu_ptr(&kprof_ticker);
	const struct start_request *request = data;

	*ticker = (struct ticker){
		.active = true,
		.usual_delay_ns = min_t(u32, 50 * NSEC_PER_USEC, request->period_ns),
		.relay = request->relay,
	};
	pace_init(&ticker->pace, request->period_ns, ktime_get_ns(), request->seed);
	hrtimer_setup(&ticker->timer, timer_tick, CLOCK_MONOTONIC, TIMER_MODE);
	hrtimer_start(&ticker->timer, ticker->pace.due_ns, TIMER_MODE);
}

/* In an IPI, the callback cannot be running. */
static void stop_here(void *unused)
{
	struct ticker *ticker = this_cpu_ptr(&kprof_ticker);

	ticker->active = false;
	hrtimer_try_to_cancel(&ticker->timer);
}

void timer_start_on(unsigned int cpu, u32 period_ns, timer_relay *relay)
{
	struct start_request request = { period_ns, relay, get_random_u64() };

	smp_call_function_single(cpu, start_here, &request, true);
}

void timer_stop_on(unsigned int cpu)
{
	if (per_cpu(kprof_ticker, cpu).active)
		smp_call_function_single(cpu, stop_here, NULL, true);
}

static int timer_cpu_start(struct source_setup *setup, unsigned int cpu)
{
	if (cpu_is_sampled(cpu))
		timer_start_on(cpu, setup->period_ns, NULL);
	return 0;
}

/* Left running, the timer of a CPU that goes offline would move to another CPU. */
static void timer_cpu_stop(struct source_setup *setup, unsigned int cpu)
{
	timer_stop_on(cpu);
}

const struct source timer_source = {
	.cpu_start = timer_cpu_start,
	.cpu_stop = timer_cpu_stop,
};
