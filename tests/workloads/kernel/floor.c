// SPDX-License-Identifier: GPL-2.0
/* A timer that does nothing at the default rate: the least that any timer profiler can cost. */
#include "compat.h"

static struct hrtimer timer;
static unsigned long ticks;
module_param(ticks, ulong, 0644);

static enum hrtimer_restart tick(struct hrtimer *unused)
{
	ticks++;
	hrtimer_forward_now(&timer, NSEC_PER_SEC / 997);
	return HRTIMER_RESTART;
}

static int __init floor_init(void)
{
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, 0, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void __exit floor_exit(void)
{
	hrtimer_cancel(&timer);
}

module_init(floor_init);
module_exit(floor_exit);
MODULE_DESCRIPTION("kprof benchmark floor");
MODULE_LICENSE("GPL");
