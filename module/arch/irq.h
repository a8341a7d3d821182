/* SPDX-License-Identifier: GPL-2.0 */
/* How each architecture takes interrupts. For any context with interrupts off. */
#ifndef KPROF_ARCH_IRQ_H
#define KPROF_ARCH_IRQ_H

#include <linux/hardirq.h>
#include <linux/ptrace.h>
#include <xen/xen.h>

#include "compat.h"

/* In a tick that interrupted the kernel: whether that was in a hard interrupt itself. */
static inline bool arch_interrupted_hardirq(const struct pt_regs *regs)
{
#ifdef CONFIG_ARM64_PSEUDO_NMI
	/* A pseudo-NMI that finds interrupts on enters as an IRQ and again as an NMI. */
	if (compat_regs_irqs_enabled(regs))
		return false;
#endif
	return hardirq_count() > HARDIRQ_OFFSET;
}

/* This CPU's count of device interrupts that pass no irq_handler_entry. It wraps. */
static inline unsigned int arch_untraced_irqs(void)
{
#if defined(CONFIG_X86) && defined(CONFIG_X86_HV_CALLBACK_VECTOR)
	/* Xen's callback goes on to ordinary handlers. */
	if (!xen_domain())
		return compat_hypervisor_irq_count();
#endif
	return 0;
}

#endif
