// SPDX-License-Identifier: GPL-2.0
/*
 * Two PMUs made of timers, for a guest with none. As on a hybrid x86, CPU 0's is PERF_TYPE_RAW,
 * and the other CPUs' has a type of its own. As on Apple's, they cannot count in guests.
 * Cycles and raw event 0x3c both count nanoseconds.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <asm/irq_regs.h>

#include "compat.h"

#define RAW_CYCLES 0x3c

static unsigned long overflows;
module_param(overflows, ulong, 0644);

static struct pmu big, little;

static void update(struct perf_event *event)
{
	u64 now = ktime_get_ns(), delta = now - local64_xchg(&event->hw.prev_count, now);

	local64_add(delta, &event->count);
	local64_sub(delta, &event->hw.period_left);
}

/* As drivers do, it loads the next period before it reports the overflow. */
static enum hrtimer_restart overflow(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);
	s64 period = event->hw.sample_period, left;

	update(event);
	left = local64_read(&event->hw.period_left);
	left = left <= -period ? period : left + period;
	local64_set(&event->hw.period_left, left);
	event->hw.last_period = period;
	hrtimer_set_expires(timer, local64_read(&event->hw.prev_count) + left);
	overflows++;
	event->overflow_handler(event, NULL, get_irq_regs());
	return HRTIMER_RESTART;
}

static int init_event(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool generic = attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES;

	if (event->pmu != (event->cpu ? &little : &big) ||
	    !(generic || (attr->type == event->pmu->type && attr->config == RAW_CYCLES)))
		return -ENOENT;
	if (!attr->exclude_guest)
		return -EOPNOTSUPP;
	hrtimer_setup(&event->hw.hrtimer, overflow, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, ktime_get_ns());
	if (event->hw.sample_period)
		hrtimer_start(&event->hw.hrtimer, local64_read(&event->hw.period_left),
			      HRTIMER_MODE_REL_PINNED_HARD);
}

static void stop(struct perf_event *event, int flags)
{
	hrtimer_try_to_cancel(&event->hw.hrtimer);
	update(event);
}

static int add(struct perf_event *event, int flags)
{
	start(event, flags);
	return 0;
}

static int __init hybrid_init(void)
{
	int err;

	big = little = (struct pmu){ .module = THIS_MODULE,
				     .task_ctx_nr = perf_invalid_context,
				     .event_init = init_event,
				     .add = add,
				     .del = stop,
				     .start = start,
				     .stop = stop,
				     .read = update };
	err = perf_pmu_register(&big, "big", PERF_TYPE_RAW);
	if (err)
		return err;
	err = perf_pmu_register(&little, "little", -1);
	if (err)
		perf_pmu_unregister(&big);
	return err;
}

static void __exit hybrid_exit(void)
{
	perf_pmu_unregister(&little);
	perf_pmu_unregister(&big);
}

module_init(hybrid_init);
module_exit(hybrid_exit);
MODULE_DESCRIPTION("kprof test PMU");
MODULE_LICENSE("GPL");
