/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the test modules share. Writing a number of milliseconds to a module's
 * "run" parameter runs it for that long in the writer's context. It then gives
 * its own timing of each part in the parameter "ns".
 */
#ifndef KPROF_WORKLOAD_H
#define KPROF_WORKLOAD_H

#include <linux/module.h>
#include <linux/sched.h>
#include <linux/ktime.h>

/* Keeps a function whole, under its own name, and apart from its twins. */
#ifdef __clang__
#define workload_function noinline
#else
#define workload_function noinline __attribute__((noipa))
#endif

/* Inlined, so its time is its caller's own. The clock is read seldom enough not to show. */
static __always_inline void burn(unsigned long loops)
{
	while (loops--)
		barrier();
}

/* How many loops of burn() take about a microsecond. */
static __always_inline unsigned long loops_per_us(void)
{
	u64 best = U64_MAX;
	int i;

	for (i = 0; i < 8; i++) {
		u64 start = ktime_get_ns();

		burn(100000);
		best = min(best, ktime_get_ns() - start);
	}
	return div64_u64(100000 * NSEC_PER_USEC, best) ?: 1;
}

#define TIMED(total, call)                          \
	do {                                        \
		u64 start_ = ktime_get_ns();        \
		call;                               \
		(total) += ktime_get_ns() - start_; \
	} while (0)

/* Defines the two parameters. run(end) works until the monotonic clock reads end. */
#define WORKLOAD(run, timings)                                                 \
	static int set_run(const char *text, const struct kernel_param *param) \
	{                                                                      \
		unsigned int ms;                                               \
		int err = kstrtouint(text, 0, &ms);                            \
                                                                               \
		if (!err)                                                      \
			run(ktime_get_ns() + (u64)ms * NSEC_PER_MSEC);         \
		return err;                                                    \
	}                                                                      \
	static const struct kernel_param_ops run_ops = { .set = set_run };     \
	module_param_cb(run, &run_ops, NULL, 0200);                            \
	module_param_array_named(ns, timings, ullong, NULL, 0444);             \
	MODULE_DESCRIPTION("kprof test workload");                             \
	MODULE_LICENSE("GPL")

#endif
