// SPDX-License-Identifier: GPL-2.0
/*
 * Sends CPU 0 NMIs that no handler expects, as a watchdog or a button would, and
 * counts those that the kernel goes on to call unknown. Run it on another CPU.
 */
#include <linux/delay.h>
#include <linux/random.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "workload.h"

enum {
	SENT,
	ARRIVED
};

static u64 counts[2];

static int count_unknown(unsigned int type, struct pt_regs *regs)
{
	WRITE_ONCE(counts[ARRIVED], counts[ARRIVED] + 1);
	return NMI_HANDLED;
}

static void run(u64 end)
{
	if (register_nmi_handler(NMI_UNKNOWN, count_unknown, 0, "outside"))
		return;
	while (ktime_get_ns() < end) {
		u64 seen = READ_ONCE(counts[ARRIVED]), deadline;

		udelay(100 + get_random_u32() % 400);
		local_irq_disable();
		apic->send_IPI_mask(cpumask_of(0), NMI_VECTOR);
		local_irq_enable();
		counts[SENT]++;

		/* One at a time, or these would merge with each other. */
		deadline = ktime_get_ns() + 10 * NSEC_PER_MSEC;
		while (READ_ONCE(counts[ARRIVED]) == seen && ktime_get_ns() < deadline)
			cond_resched();
	}
	msleep(200);
	unregister_nmi_handler(NMI_UNKNOWN, "outside");
}

WORKLOAD(run, counts);
