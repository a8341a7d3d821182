/* SPDX-License-Identifier: GPL-2.0 */
/* The current task's kernel stack, from the one walker that every architecture exports. */
#ifndef KPROF_ARCH_GENERIC_STACKTRACE_H
#define KPROF_ARCH_GENERIC_STACKTRACE_H

#include "arch/arch.h"

/* As arch_unwind_kernel(). */
bool stacktrace_unwind(struct frames *frames, struct pt_regs *regs);

/* The same, from the frames themselves, where that walker is wrong for interrupted code. */
#define HAVE_FRAMES_UNWIND \
	(IS_ENABLED(CONFIG_PPC64) || IS_ENABLED(CONFIG_S390) || IS_ENABLED(CONFIG_RISCV))
bool frames_unwind(struct frames *frames, struct pt_regs *regs);

/* Whether a link register only points back into the interrupted function. Without kallsyms, a near one counts as that. */
bool in_same_function(struct frames *frames, unsigned long pc, unsigned long link);

static inline bool frames_add(struct frames *frames, unsigned long address)
{
	if (frames->depth >= frames->most)
		return false;
	frames->addresses[frames->depth++] = address;
	return true;
}

#endif
