// SPDX-License-Identifier: GPL-2.0
/*
 * Breaks an arm64 PMU on one CPU. With irq=N its interrupt is lost while this module
 * is loaded, as with a wrong line in a device tree. Without, its counters stop.
 */
#include <linux/interrupt.h>
#include <linux/module.h>
#include <asm/sysreg.h>

static unsigned int cpu, irq;
module_param(cpu, uint, 0);
module_param(irq, uint, 0);

static void set_broken(void *broken)
{
	if (!irq && broken)
		write_sysreg(U32_MAX, pmcntenclr_el0);
	else if (irq && broken)
		disable_percpu_irq(irq);
	else if (irq)
		enable_percpu_irq(irq, IRQ_TYPE_NONE);
}

static int __init deadpmu_init(void)
{
	return smp_call_function_single(cpu, set_broken, THIS_MODULE, true);
}

static void __exit deadpmu_exit(void)
{
	smp_call_function_single(cpu, set_broken, NULL, true);
}

module_init(deadpmu_init);
module_exit(deadpmu_exit);
MODULE_DESCRIPTION("kprof test fault");
MODULE_LICENSE("GPL");
