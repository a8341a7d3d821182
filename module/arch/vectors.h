/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How IPIs are traced. ARCH_IPI_VECTORS(X) has X(name, kind) for each with the tracepoints
 * name_entry and name_exit. With ARCH_HAS_IPI_REASONS, all pass ipi_raise, ipi_entry and ipi_exit.
 */
#ifndef KPROF_ARCH_VECTORS_H
#define KPROF_ARCH_VECTORS_H

#if defined(CONFIG_X86_LOCAL_APIC)
#include <asm/trace/irq_vectors.h>

#ifdef CONFIG_SMP
#define ARCH_IPI_VECTORS(X)                                      \
	X(reschedule, KPROF_WORK_RESCHEDULE)                     \
	X(call_function, KPROF_WORK_CALL_FUNCTION)               \
	X(call_function_single, KPROF_WORK_CALL_FUNCTION_SINGLE) \
	X(irq_work, KPROF_WORK_IRQ_WORK_IPI)
#else
#define ARCH_IPI_VECTORS(X) X(irq_work, KPROF_WORK_IRQ_WORK_IPI)
#endif
#else
#define ARCH_IPI_VECTORS(X)
#endif

#if defined(CONFIG_SMP) && (defined(CONFIG_ARM64) || defined(CONFIG_ARM))
#define ARCH_HAS_IPI_REASONS
#endif

#endif
