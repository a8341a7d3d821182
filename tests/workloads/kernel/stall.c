// SPDX-License-Identifier: GPL-2.0
/*
 * Works with a lock that turns interrupts off for 20 us in every 60. Halfway through, another function
 * keeps them off just once, for long. It gives that stretch's length and when it began.
 */
#include <linux/kernel_stat.h>
#include <linux/spinlock.h>

#include "workload.h"

static unsigned int once_ms = 30;
module_param(once_ms, uint, 0644);

static bool stolen;
module_param(stolen, bool, 0644);
MODULE_PARM_DESC(stolen, "count the long stretch as stolen time, as a hypervisor would");

static DEFINE_RAW_SPINLOCK(lock);
static u64 spent[2];

static __always_inline void wait_until(u64 end)
{
	while (ktime_get_ns() < end)
		burn(50);
}

static workload_function void stall_often(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	wait_until(ktime_get_ns() + 20 * NSEC_PER_USEC);
	raw_spin_unlock_irqrestore(&lock, flags);
	wait_until(ktime_get_ns() + 40 * NSEC_PER_USEC);
}

static workload_function void stall_once(u64 began)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	spent[0] = 0;
	spent[1] = ktime_get_ns() - began;
	TIMED(spent[0], wait_until(ktime_get_ns() + (u64)once_ms * NSEC_PER_MSEC));
	raw_spin_unlock_irqrestore(&lock, flags);
	this_cpu_add(kernel_cpustat.cpustat[CPUTIME_STEAL], stolen ? spent[0] : 0);
}

static void run(u64 end)
{
	u64 began = ktime_get_ns(), halfway = began + (end - began) / 2;

	while (ktime_get_ns() < end) {
		if (once_ms && ktime_get_ns() > halfway) {
			stall_once(began);
			halfway = U64_MAX;
		}
		stall_often();
		cond_resched();
	}
}

WORKLOAD(run, spent);
