// SPDX-License-Identifier: GPL-2.0
/* Holds an irqsave lock for 75% of the time, in two functions. One of them ends with the unlock. */
#include <linux/spinlock.h>

#include "workload.h"

static DEFINE_RAW_SPINLOCK(lock);
static u64 spent[3];
static unsigned long last_loops;

static workload_function void holder_calls(unsigned long loops)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	burn(loops);
	raw_spin_unlock_irqrestore(&lock, flags);
	WRITE_ONCE(last_loops, loops);
}

/* The compiler makes the last call a jump, unless the kernel has frame pointers. */
static workload_function void holder_jumps(unsigned long loops)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	burn(loops);
	raw_spin_unlock_irqrestore(&lock, flags);
}

static workload_function void holder_unlocked(unsigned long loops)
{
	burn(loops);
}

static void run(u64 end)
{
	unsigned long quarter = 250 * loops_per_us();

	while (ktime_get_ns() < end) {
		TIMED(spent[0], holder_calls(2 * quarter));
		TIMED(spent[1], holder_jumps(quarter));
		TIMED(spent[2], holder_unlocked(quarter));
		cond_resched();
	}
}

WORKLOAD(run, spent);
