/* SPDX-License-Identifier: GPL-2.0 */
/* The current task's kernel stack, from the one walker that every architecture exports. */
#ifndef KPROF_ARCH_GENERIC_STACKTRACE_H
#define KPROF_ARCH_GENERIC_STACKTRACE_H

#include "arch/arch.h"

/* As arch_unwind_kernel(). */
bool stacktrace_unwind(struct frames *frames, struct pt_regs *regs);

#endif
