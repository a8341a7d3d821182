/* SPDX-License-Identifier: GPL-2.0 */
/* The inline part of arch/arch.h, for x86. */
#ifndef KPROF_ARCH_X86_INLINE_H
#define KPROF_ARCH_X86_INLINE_H

#include <linux/mm.h>
#include <xen/xen.h>

#include "arch/x86/orc.h"
#include "arch/x86/sti.h"
#include "compat.h"

#define HAVE_INLINE_STI (!IS_ENABLED(CONFIG_PARAVIRT_XXL))

static inline bool arch_interrupted_hardirq(const struct pt_regs *regs)
{
	return hardirq_count() > HARDIRQ_OFFSET;
}

static inline bool arch_regs_masked(const struct pt_regs *regs)
{
	return !(regs->flags & X86_EFLAGS_IF);
}

/* A Xen PV guest masks without the processor's flag. */
static inline bool arch_regs_unmasked(const struct pt_regs *regs)
{
	return !xen_pv_domain() && !arch_regs_masked(regs);
}

static inline unsigned int arch_untraced_irqs(void)
{
#ifdef CONFIG_X86_HV_CALLBACK_VECTOR
	/* Xen's callback goes on to ordinary handlers. */
	if (!xen_domain())
		return compat_hypervisor_irq_count();
#endif
	return 0;
}

enum unmasked x86_unmasked_slowly(struct pt_regs *regs);
struct pt_regs *x86_back_to_call(struct pt_regs *regs, struct pt_regs *copy);
bool x86_follows_call(const struct pt_regs *regs);
bool x86_follows_detour(const struct pt_regs *regs);

/* Part of the key of each answer that is kept. */
extern u32 x86_text_epoch;

static inline void arch_text_changed(void)
{
	WRITE_ONCE(x86_text_epoch, x86_text_epoch + 1);
}

/* The page that was being executed can be read with no care for faults. */
static __always_inline enum unmasked arch_unmasked(struct pt_regs *regs)
{
	if (HAVE_INLINE_STI || unlikely(offset_in_page(regs->ip) < sizeof(u64)))
		return x86_unmasked_slowly(regs);
	return decode_patched_sti(((const u64 *)regs->ip)[-1]);
}

static inline bool arch_unmasked_elsewhere(const struct pt_regs *regs)
{
	return HAVE_INLINE_STI && x86_follows_detour(regs);
}

static inline struct pt_regs *arch_unmasked_at(struct pt_regs *regs, struct pt_regs *copy)
{
	return HAVE_INLINE_STI ? x86_back_to_call(regs, copy) : regs;
}

static inline bool arch_unmasked_in_callee(const struct pt_regs *regs)
{
	return HAVE_INLINE_STI && x86_follows_call(regs);
}

static inline unsigned long arch_unmask_returns_to(const struct pt_regs *regs)
{
	return 0;
}

#endif
