/* SPDX-License-Identifier: GPL-2.0 */
/* The inline part of arch/arch.h, for all but x86. */
#ifndef KPROF_ARCH_GENERIC_INLINE_H
#define KPROF_ARCH_GENERIC_INLINE_H

#include "arch/unmasked.h"
#include "compat.h"

struct arch_unwind_cache {
};

static inline bool arch_interrupted_hardirq(const struct pt_regs *regs)
{
	/* An arm64 pseudo-NMI that finds interrupts on enters as an IRQ and again as an NMI. */
#ifdef CONFIG_ARM64_PSEUDO_NMI
	if (compat_regs_irqs_enabled(regs))
		return false;
#endif
	/* powerpc replays a tick that was held off from inside an interrupt that it makes up. */
	if (IS_ENABLED(CONFIG_PPC64) && !in_nmi())
		return false;
	return hardirq_count() > HARDIRQ_OFFSET;
}

static inline bool arch_regs_masked(const struct pt_regs *regs)
{
#ifdef CONFIG_ARM64
	return !compat_regs_irqs_enabled(regs);
#else
	return false;
#endif
}

static inline bool arch_regs_unmasked(const struct pt_regs *regs)
{
	return IS_ENABLED(CONFIG_ARM64) && !arch_regs_masked(regs);
}

static inline unsigned int arch_untraced_irqs(void)
{
	return 0;
}

enum unmasked arch_unmasked(struct pt_regs *regs);

static inline bool arch_unmasked_elsewhere(const struct pt_regs *regs)
{
	return false;
}

static inline struct pt_regs *arch_unmasked_at(struct pt_regs *regs, struct pt_regs *copy)
{
	return regs;
}

static inline bool arch_unmasked_in_callee(const struct pt_regs *regs)
{
	return false;
}

#ifdef CONFIG_ARM64
unsigned long arch_unmask_returns_to(const struct pt_regs *regs);
#else
static inline unsigned long arch_unmask_returns_to(const struct pt_regs *regs)
{
	return 0;
}
#endif

static inline void arch_text_changed(void)
{
}

#endif
