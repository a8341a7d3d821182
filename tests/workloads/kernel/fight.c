// SPDX-License-Identifier: GPL-2.0
/*
 * CPUs 0 and 1 fight over an irqsave lock. It times spinning, holding, unlocked work, and the
 * unlocking, in which the interrupts that had to wait are served.
 */
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "workload.h"

/* Long beside the time for which an emulated NMI sender takes a fighter's core. */
#define UNIT_US 500

static DEFINE_RAW_SPINLOCK(prize);
static u64 spent[4];

struct fighter {
	struct work_struct work;
	u64 end;
	unsigned long unit;
};

static workload_function void fight_holding(unsigned long loops)
{
	burn(loops);
}

static workload_function void fight_unlocked(unsigned long loops)
{
	burn(loops);
}

static void fight(struct work_struct *work)
{
	const struct fighter *fighter = container_of(work, struct fighter, work);
	u64 own[ARRAY_SIZE(spent)] = {};
	unsigned long flags;
	unsigned int i;

	while (ktime_get_ns() < fighter->end) {
		TIMED(own[0], raw_spin_lock_irqsave(&prize, flags));
		TIMED(own[1], fight_holding(4 * fighter->unit));
		TIMED(own[3], raw_spin_unlock_irqrestore(&prize, flags));
		TIMED(own[2], fight_unlocked(fighter->unit));
		cond_resched();
	}
	raw_spin_lock_irqsave(&prize, flags);
	for (i = 0; i < ARRAY_SIZE(spent); i++)
		spent[i] += own[i];
	raw_spin_unlock_irqrestore(&prize, flags);
}

static void run(u64 end)
{
	static struct fighter fighters[2];
	unsigned long unit = UNIT_US * loops_per_us();
	unsigned int cpu;

	for (cpu = 0; cpu < ARRAY_SIZE(fighters); cpu++) {
		fighters[cpu] = (struct fighter){ .end = end, .unit = unit };
		INIT_WORK(&fighters[cpu].work, fight);
	}
	for (cpu = 0; cpu < ARRAY_SIZE(fighters); cpu++)
		queue_work_on(cpu, system_long_wq, &fighters[cpu].work);
	for (cpu = 0; cpu < ARRAY_SIZE(fighters); cpu++)
		flush_work(&fighters[cpu].work);
}

WORKLOAD(run, spent);
