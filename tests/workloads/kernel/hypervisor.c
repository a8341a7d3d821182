// SPDX-License-Identifier: GPL-2.0
/* Moves the kernel's counts as a hypervisor would: of its callback interrupts, and of stolen time. */
#include <linux/kernel_stat.h>
#include <linux/module.h>

static unsigned int callbacks, stolen_ms;
module_param(callbacks, uint, 0);
module_param(stolen_ms, uint, 0);

static int __init hypervisor_init(void)
{
#ifdef HAVE_IRQ_COUNTS
	this_cpu_add(irq_stat.counts[IRQ_COUNT_HYPERVISOR_CALLBACK], callbacks);
#else
	this_cpu_add(irq_stat.irq_hv_callback_count, callbacks);
#endif
	this_cpu_add(kernel_cpustat.cpustat[CPUTIME_STEAL], (u64)stolen_ms * NSEC_PER_MSEC);
	return 0;
}

static void __exit hypervisor_exit(void)
{
}

module_init(hypervisor_init);
module_exit(hypervisor_exit);
MODULE_DESCRIPTION("kprof test hypervisor");
MODULE_LICENSE("GPL");
