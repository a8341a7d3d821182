// SPDX-License-Identifier: GPL-2.0
/* The timer source: a pinned high-resolution timer on each CPU. It needs no hardware support. */
#include <linux/hrtimer.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "sample.h"
#include "source/pace.h"
#include "source/source.h"

/* Hard, or PREEMPT_RT would run the callback in a thread, away from the interrupted code. */
#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

struct ticker {
	struct hrtimer timer;
	struct pace pace;
};

static DEFINE_PER_CPU(struct ticker, kprof_ticker);

static enum hrtimer_restart timer_tick(struct hrtimer *timer)
{
	struct ticker *ticker = container_of(timer, struct ticker, timer);
	u64 now = ktime_get_ns();
	u64 delay = now - ticker->pace.due_ns;
	u64 due = pace_advance(&ticker->pace, now);

	/* Two can fall close together by chance. Only a longer delay loses samples. */
	if (unlikely(due > 1 && delay >= ticker->pace.period_ns)) {
		sample_miss(hrtimer_resolution > 1 ? KPROF_MISS_LOW_RES : KPROF_MISS_STALLED,
			    due - 1);
		due = 1;
	}
	if (likely(due))
		sample_take(get_irq_regs(), KPROF_KIND_EXACT, due);
	hrtimer_set_expires(timer, ticker->pace.due_ns);
	return HRTIMER_RESTART;
}

static void start_here(void *config)
{
	struct ticker *ticker = this_cpu_ptr(&kprof_ticker);

	pace_init(&ticker->pace, config_period_ns(config), ktime_get_ns());
	hrtimer_setup(&ticker->timer, timer_tick, CLOCK_MONOTONIC, TIMER_MODE);
	hrtimer_start(&ticker->timer, ticker->pace.due_ns, TIMER_MODE);
}

static void timer_cpu_start(const struct kprof_config *config, unsigned int cpu)
{
	if (config_has_cpu(config, cpu))
		smp_call_function_single(cpu, start_here, (void *)config, true);
}

/* Left running, the timer of a CPU that goes offline would move to another CPU. */
static void timer_cpu_stop(const struct kprof_config *config, unsigned int cpu)
{
	if (config_has_cpu(config, cpu))
		hrtimer_cancel(&per_cpu(kprof_ticker, cpu).timer);
}

const struct source timer_source = {
	.name = "timer",
	.cpu_start = timer_cpu_start,
	.cpu_stop = timer_cpu_stop,
};
