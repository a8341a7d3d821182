/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the kernel's call instructions, to tell which function a return address came back from. */
#ifndef KPROF_ARCH_X86_CALLS_H
#define KPROF_ARCH_X86_CALLS_H

#include <linux/ptrace.h>
#include <asm/nospec-branch.h>

/* Any other address could be a device's, which must not be read. */
bool x86_could_be_text(unsigned long address);

/* Whether a function starts at start, and holds address. Without kallsyms, none is known to. */
bool x86_is_in_function(unsigned long address, unsigned long start);

/* The return address of the function at regs if the chain of frame pointers lacks it, or 0. */
unsigned long x86_unlinked_return(struct pt_regs *regs, unsigned long first_in_chain);

/* That of a function of which nothing has run, or 0. */
unsigned long x86_return_at_entry(struct pt_regs *regs);

/* Indirect calls go through one of these thunks for each register. No unwinder can step out of them. */
static __always_inline bool x86_in_retpoline(unsigned long address)
{
#if defined(CONFIG_X86_64) && defined(RETPOLINE_THUNK_SIZE) && \
	(defined(CONFIG_RETPOLINE) || defined(CONFIG_MITIGATION_RETPOLINE))
	return address - (unsigned long)__x86_indirect_thunk_rax < 16 * RETPOLINE_THUNK_SIZE;
#else
	return false;
#endif
}

/* Takes registers from one of them back into the call that led there. Returns whether it could. */
bool x86_leave_retpoline(struct pt_regs *regs);

#endif
