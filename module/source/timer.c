// SPDX-License-Identifier: GPL-2.0
/*
 * The timer source: a pinned high-resolution timer on each CPU. It needs no hardware
 * support, but cannot fire while interrupts are off. Samples that fall due in a
 * handler are charged to it, and others that had to wait are marked late.
 */
#include <linux/delay.h>
#include <linux/kernel_stat.h>
#include <linux/random.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "sample/sample.h"
#include "source/pace.h"
#include "source/source.h"
#include "source/timer.h"

/* Hard, or PREEMPT_RT would run the callback in a thread, away from the interrupted code. */
#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

#define LEAST_DELAY_NS (5 * NSEC_PER_USEC)

/* A longer wait is far more often a paused guest than code, so it counts as a stall. */
#define LONGEST_HOLD_OFF_NS (100 * NSEC_PER_MSEC)

#define SHORT_PERIOD_NS (200 * NSEC_PER_USEC)
#define OVERLOAD_LIMIT 16
#define LONGEST_BACKOFF_NS (50 * NSEC_PER_MSEC)

struct ticker {
	struct hrtimer timer;
	struct pace pace;
	bool active;
	bool last; /* the pending tick is to stop the timer */
	bool eventful; /* one of the fields from overdue to steal_ns is not 0 */
	u64 overdue,
		overdue_ns; /* periods that fell due before a handler began; when the first did */
	u64 unsent; /* periods since the last tick that were charged, or spent backing off */
	u64 backoff; /* periods of the present one, to be counted when it ends */
	u64 spun_ns; /* when the first sample fell due that a spinning lock was charged */
	u64 unmasked_ns; /* when the first handler began, after overdue_ns or spun_ns */
	timer_relay *relay;
	u64 steal_ns; /* the kernel's count at the last tick; 0 on a machine that had none */
	u32 usual_delay_ns;
	u32 overload; /* how many more of the recent ticks left no time for other work than did */
	u64 overload_ns; /* when overload left 0 */
	u64 last_ns; /* in the last tick */
	struct pt_regs regs; /* for arch_unmasked_at() */
};

static DEFINE_PER_CPU(struct ticker, kprof_ticker);

/* Follows about the tenth percentile of the delays, which masked code does not move. */
static __always_inline bool is_unusual_delay(struct ticker *ticker, u64 delay)
{
	u32 usual = ticker->usual_delay_ns;

	if (delay > usual)
		ticker->usual_delay_ns = min(usual + usual / 64 + 16, ticker->pace.period_ns);
	else
		ticker->usual_delay_ns = usual - usual / 8;
	return delay > 3ULL * usual + LEAST_DELAY_NS;
}

/* Without high-resolution timers, a tick is up to a jiffy late with no cause. */
static void note_delay(struct pt_regs *regs, u64 from, u64 to, u64 ns)
{
	if (ns > hrtimer_resolution)
		sample_delay(regs, (struct delay){ from, to, ns - hrtimer_resolution });
}

static void count_stall(u64 periods, u64 ns)
{
	struct tally *tally = &this_bank()->tally;

	if (ns > LONGEST_HOLD_OFF_NS)
		tally->paused += periods;
	else
		tally->stall_squares += periods * periods;
	sample_miss(KPROF_MISS_STALLED, periods);
}

/*
 * Several periods go to one address only if the CPU is known to have spent them all there: masked,
 * or waking from idle. Two can also fall close together by chance. Returns how many do.
 */
static noinline u64 settle_periods(struct ticker *ticker, u64 due, u64 delay, u64 now, bool late,
				   bool idle)
{
	if (delay < ticker->pace.period_ns)
		return due;
	if (!late)
		note_delay(NULL, now - delay - ticker->pace.period_ns, now, delay);
	if (delay > LONGEST_HOLD_OFF_NS || !(late || idle)) {
		count_stall(due - 1, delay);
		return 1;
	}
	if (!late)
		this_bank()->tally.stall_squares += (due - 1) * (due - 1);
	return due;
}

/* The code at regs has had interrupts off since the first sample fell due. */
static noinline void note_section(struct ticker *ticker, struct pt_regs *regs, u64 due_ns, u64 now)
{
	u64 from = min_not_zero(due_ns, ticker->spun_ns), to = ticker->unmasked_ns ?: now;

	ticker->spun_ns = 0;
	if (to > from)
		note_delay(regs, from, to, to - from);
}

static __always_inline enum kprof_kind take(struct ticker *ticker, u64 due, u64 delay, u64 now)
{
	struct pt_regs *regs = get_irq_regs();
	enum kprof_context context;
	enum kprof_kind kind;

	if (unlikely(!regs)) {
		if (this_bank())
			sample_drop(due);
		return KPROF_KIND_EXACT;
	}
	context = sample_context(regs);
	kind = KPROF_KIND_EXACT;
	if (context != KPROF_CONTEXT_USER && context != KPROF_CONTEXT_IDLE &&
	    was_held_off(regs, is_unusual_delay(ticker, delay))) {
		kind = KPROF_KIND_LATE;
		regs = arch_unmasked_at(regs, &ticker->regs);
	}
	if (unlikely(!this_bank()))
		return kind;
	if (unlikely(due > 1))
		due = settle_periods(ticker, due, delay, now, kind == KPROF_KIND_LATE,
				     context == KPROF_CONTEXT_IDLE);
	if (kind == KPROF_KIND_EXACT) {
		sample_take(regs, context, kind, due, now);
		return kind;
	}
	if (unlikely(delay >= KPROF_LEAST_LATENCY_NS))
		note_section(ticker, regs, now - delay, now);
	sample_take_late(regs, context, due, now - delay, ticker->unmasked_ns ?: now, now);
	return kind;
}

/*
 * On a slow machine, a tick can last until the next is due, and nothing else runs. Such ticks
 * are all delayed. So are those after masked code or a deep sleep, but they are quick and far
 * apart. Most of a tick is outside this callback, so its length stands in for the whole.
 */
static bool leaves_no_time(const struct ticker *ticker, u64 began, u64 now)
{
	u32 period = ticker->pace.period_ns;

	if (is_idle_task(current) && !in_serving_softirq() && !need_resched())
		return false;
	if (period >= SHORT_PERIOD_NS)
		return now - began >= period / 4;
	return began - ticker->last_ns < period + 8 * (now - began);
}

/* When most ticks leave no time for other work, the timer backs off for as long as that has gone on. */
static noinline void note_delayed_tick(struct ticker *ticker, u64 began)
{
	u64 now = ktime_get_ns();

	if (!leaves_no_time(ticker, began, now))
		ticker->overload -= !!ticker->overload;
	else if (!ticker->overload++)
		ticker->overload_ns = began;
	ticker->last_ns = now;
	if (ticker->overload < OVERLOAD_LIMIT)
		return;
	ticker->overload = 0;
	ticker->backoff = pace_advance(
		&ticker->pace, now + min_t(u64, now - ticker->overload_ns, LONGEST_BACKOFF_NS));
	ticker->eventful = true;
}

/* The section's samples all went to its spinning, or the rest fell due only just now. */
static void note_spun_section(struct ticker *ticker, u64 now)
{
	struct pt_regs *regs = get_irq_regs();

	if (regs && !user_mode(regs) && was_held_off(regs, true))
		note_section(ticker, arch_unmasked_at(regs, &ticker->regs), 0, now);
}

/* The kernel adds to its count in the scheduler's next tick. */
static void note_steal(struct ticker *ticker, u64 now)
{
	u64 stolen = kcpustat_this_cpu->cpustat[CPUTIME_STEAL] - ticker->steal_ns;

	ticker->steal_ns += stolen;
	sample_delay(NULL, (struct delay){ now - stolen - TICK_NSEC - 2 * ticker->pace.period_ns,
					   now, stolen });
}

static __always_inline void watch_load(struct ticker *ticker, u64 due, u64 delay, u64 now)
{
	if (unlikely(delay >= ticker->pace.period_ns / 2 && due)) {
		note_delayed_tick(ticker, now);
	} else {
		if (unlikely(ticker->overload))
			ticker->overload--;
		ticker->last_ns = now;
	}
}

static noinline void eventful_tick(struct ticker *ticker, u64 due, u64 delay, u64 now)
{
	enum kprof_kind kind = KPROF_KIND_EXACT;

	if (ticker->backoff && this_bank())
		sample_miss(KPROF_MISS_RESTED, ticker->backoff);
	ticker->unsent += ticker->backoff;
	if (ticker->overdue) {
		due += ticker->overdue;
		delay = now - ticker->overdue_ns;
	}
	if (due)
		kind = take(ticker, due, delay, now);
	if (ticker->relay && due + ticker->unsent)
		ticker->relay(ticker->unsent ? KPROF_KIND_LATE : kind, due + ticker->unsent);
	if (ticker->spun_ns)
		note_spun_section(ticker, now);
	if (ticker->steal_ns)
		note_steal(ticker, now);
	ticker->backoff = ticker->overdue = ticker->unsent = 0;
	ticker->spun_ns = ticker->unmasked_ns = 0;
	ticker->eventful = ticker->relay || ticker->steal_ns;
	watch_load(ticker, due, delay, now);
}

/*
 * Where the timer's interrupt has a handler, as on ARM, this run of it is kprof's own. With
 * low-resolution timers it is the scheduler's tick, and would have come anyway.
 */
static noinline void disown_handler(void)
{
	struct pt_regs *regs = get_irq_regs();

	if (hrtimer_resolution == 1 && regs && !arch_interrupted_hardirq(regs))
		__this_cpu_write(kprof_sampler.irq[KPROF_CONTEXT_HARDIRQ], 0);
}

/* Counts the periods that no tick will. A sender's CPU may stay active, sampled by the next sender. */
static noinline void finish(struct ticker *ticker, u64 now)
{
	struct pace *pace = &ticker->pace;
	u64 delay = now - (ticker->overdue ? ticker->overdue_ns : pace->due_ns);
	u64 ahead = div_u64(pace->start_ns - min(now, pace->start_ns), pace->period_ns);
	u64 due = ticker->overdue + pace_advance(pace, now);

	if (this_bank() && ticker->backoff > ahead)
		sample_miss(KPROF_MISS_RESTED, ticker->backoff - ahead);
	if (this_bank() && due > 1 && delay >= pace->period_ns)
		count_stall(due, delay);
	if (!ticker->relay)
		sample_end_active(now);
	ticker->active = false;
	__this_cpu_write(kprof_sampler.due_ns, U64_MAX);
}

static enum hrtimer_restart timer_tick(struct hrtimer *timer)
{
	struct ticker *ticker = container_of(timer, struct ticker, timer);
	u64 now = ktime_get_ns();
	u64 delay = now - ticker->pace.due_ns;
	u64 due = pace_advance(&ticker->pace, now);

	if (unlikely(ticker->eventful)) {
		eventful_tick(ticker, due, delay, now);
	} else {
		if (likely(due))
			take(ticker, due, delay, now);
		watch_load(ticker, due, delay, now);
	}
	if (unlikely(__this_cpu_read(kprof_sampler.irq[KPROF_CONTEXT_HARDIRQ])))
		disown_handler();
	if (unlikely(ticker->last)) {
		finish(ticker, now);
		return HRTIMER_NORESTART;
	}
	__this_cpu_write(kprof_sampler.due_ns, ticker->pace.due_ns);
	hrtimer_set_expires(timer, ticker->pace.due_ns);
	return HRTIMER_RESTART;
}

/* A handler_hook. The timer's interrupt is pending meanwhile, and then finds these samples gone. */
static u64 charge_handler(u64 from, u64 to, bool goes_on)
{
	struct ticker *ticker = this_cpu_ptr(&kprof_ticker);
	u64 due;

	if (!ticker->overdue)
		ticker->overdue_ns = ticker->pace.due_ns;
	if (goes_on && !ticker->spun_ns)
		ticker->spun_ns = ticker->pace.due_ns;
	ticker->overdue += pace_advance(&ticker->pace, from);
	if (!goes_on && !ticker->unmasked_ns && (ticker->overdue || ticker->spun_ns))
		ticker->unmasked_ns = from;

	due = pace_advance(&ticker->pace, to);
	__this_cpu_write(kprof_sampler.due_ns, ticker->pace.due_ns);
	ticker->unsent += due;
	ticker->eventful = true;
	if (due > 1 && to - from > LONGEST_HOLD_OFF_NS) {
		count_stall(due - 1, to - from);
		due = 1;
	}
	return due;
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
	u64 now = ktime_get_ns();

	*ticker = (struct ticker){
		.active = true,
		.usual_delay_ns = min_t(u32, 50 * NSEC_PER_USEC, request->period_ns),
		.eventful = true,
		.relay = request->relay,
		.steal_ns = kcpustat_this_cpu->cpustat[CPUTIME_STEAL],
	};
	pace_init(&ticker->pace, request->period_ns, now, request->seed);
	if (!ticker->relay)
		sample_begin_active(now);
	__this_cpu_write(kprof_sampler.on_handler, charge_handler);
	__this_cpu_write(kprof_sampler.timer, &ticker->timer);
	__this_cpu_write(kprof_sampler.due_ns, ticker->pace.due_ns);
	hrtimer_setup(&ticker->timer, timer_tick, CLOCK_MONOTONIC, TIMER_MODE);
	hrtimer_start(&ticker->timer, ticker->pace.due_ns, TIMER_MODE);
}

/* In an IPI, the callback cannot be running. */
static void stop_here(void *unused)
{
	struct ticker *ticker = this_cpu_ptr(&kprof_ticker);

	if (ticker->active)
		finish(ticker, ktime_get_ns());
	hrtimer_try_to_cancel(&ticker->timer);
}

/* This IPI can overtake a tick that was held off, and only that tick can say where the time went. */
static void stop_unless_overdue(void *overdue)
{
	struct ticker *ticker = this_cpu_ptr(&kprof_ticker);

	ticker->last =
		ticker->overdue || ktime_get_ns() >= ticker->pace.due_ns + ticker->pace.period_ns;
	*(bool *)overdue = ticker->last;
	if (!ticker->last)
		stop_here(NULL);
}

void timer_start_on(unsigned int cpu, u32 period_ns, timer_relay *relay)
{
	struct start_request request = { period_ns, relay, get_random_u64() };

	smp_call_function_single(cpu, start_here, &request, true);
}

void timer_stop_on(unsigned int cpu)
{
	bool overdue = false;

	if (per_cpu(kprof_ticker, cpu).active)
		smp_call_function_single(cpu, stop_unless_overdue, &overdue, true);
	if (!overdue)
		return;
	usleep_range(100, 200);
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
