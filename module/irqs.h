/* SPDX-License-Identifier: GPL-2.0 */
/* Times interrupt handlers, softirqs and handler threads into each bank's IRQ table. */
#ifndef KPROF_IRQS_H
#define KPROF_IRQS_H

#include <linux/kprof.h>
#include <linux/sizes.h>
#include <linux/stddef.h>

/* Sixty handlers on one CPU fill half of it. */
#define IRQ_TABLE_BYTES SZ_128K
#define IRQ_NAME_SIZE sizeof_field(struct kprof_irq_record, name)

struct irq_key {
	u32 irq;
	u32 type;
	u64 handler; /* 0 for a softirq */
	u64 name; /* the pointer, which tells apart two devices with one handler */
};

struct irq_totals {
	u64 count;
	u64 total_ns;
	u64 max_ns;
	u64 estimated; /* as in struct kprof_irq_record */
};

struct irq_value {
	struct irq_totals totals;
	char name[IRQ_NAME_SIZE];
	u32 buckets[KPROF_IRQ_BUCKETS];
};

/* These three are for process context, under the control lock and not the hotplug lock. */
int irqs_attach(void);
void irqs_detach(void);

/* Starts timing handler threads if one has been woken. Until then context switches cost nothing. */
void irqs_follow_threads(void);

/* Forgets what this CPU was in the middle of. With interrupts off, as it gets or loses a bank. */
void irqs_reset_cpu(void);

#endif
