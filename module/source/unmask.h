/* SPDX-License-Identifier: GPL-2.0 */
/* Tells a tick that the kernel held off from one that was merely delayed. For a hard interrupt. */
#ifndef KPROF_UNMASK_H
#define KPROF_UNMASK_H

#include <linux/ptrace.h>

/* regs are the kernel's. delayed: the tick came clearly later than is usual on this machine. */
bool was_held_off(struct pt_regs *regs, bool delayed);

/* For a tick that was: regs, or a copy of them as they were in the function that unmasked. */
#if defined(CONFIG_X86_64) && !defined(CONFIG_PARAVIRT_XXL)
#define HAVE_INLINE_STI
struct pt_regs *unmasked_at(struct pt_regs *regs, struct pt_regs *copy);
#else
static inline struct pt_regs *unmasked_at(struct pt_regs *regs, struct pt_regs *copy)
{
	return regs;
}
#endif

#endif
