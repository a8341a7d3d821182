/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells a tick that the kernel held off from one that was merely delayed.
 *
 * The delay alone cannot: a hypervisor delays ticks too, and by more than most
 * masked sections last. But a held-off interrupt arrives just after the instruction
 * that turns interrupts back on, while a delayed one arrives anywhere.
 */
#ifndef KPROF_UNMASK_H
#define KPROF_UNMASK_H

#include <linux/ptrace.h>
#include <linux/uaccess.h>

enum unmasked {
	UNMASKED_NO,
	UNMASKED_MAYBE, /* the code does not settle it, so go by the delay */
	UNMASKED_YES,
};

#if defined(CONFIG_X86)
#include <asm/cpufeature.h>

#define X86_STI 0xfb
#define X86_POPF 0x9d

/*
 * sti takes effect one instruction later. In a paravirtual kernel, as distributions
 * build them, that is a five-byte nop. Elsewhere it may be any instruction, even a jump.
 */
static inline enum unmasked just_unmasked(struct pt_regs *regs)
{
	u64 before;
	int i;

	if (get_kernel_nofault(before, (u64 *)(regs->ip - sizeof(before))))
		return UNMASKED_MAYBE;
	if (before >> 16 == 0x0000441f0ffbULL)
		return UNMASKED_YES;
	if (!boot_cpu_has(X86_FEATURE_HYPERVISOR) || before >> 56 == X86_POPF)
		return UNMASKED_MAYBE;
	for (i = 0; i < 7; i++, before >>= 8)
		if ((u8)before == X86_STI)
			return UNMASKED_MAYBE;
	return UNMASKED_NO;
}

#elif defined(CONFIG_ARM64)

/* msr daifclr, #n; msr daif, xN; and with pseudo-NMIs msr icc_pmr_el1, xN. */
static inline bool is_unmask(__le32 word)
{
	u32 instruction = le32_to_cpu(word);

	return (instruction & ~0xf00) == 0xd50340ff || (instruction & ~0x1f) == 0xd51b4220 ||
	       (instruction & ~0x1f) == 0xd5184600;
}

/* The architecture lets a few more instructions pass before the interrupt is taken. */
static inline enum unmasked just_unmasked(struct pt_regs *regs)
{
	__le32 before[4];

	if (copy_from_kernel_nofault(before, (void *)(regs->pc - sizeof(before)), sizeof(before)))
		return UNMASKED_MAYBE;
	if (is_unmask(before[3]))
		return UNMASKED_YES;
	if (is_unmask(before[2]) || is_unmask(before[1]) || is_unmask(before[0]))
		return UNMASKED_MAYBE;
	return UNMASKED_NO;
}

#else

static inline enum unmasked just_unmasked(struct pt_regs *regs)
{
	return UNMASKED_MAYBE;
}

#endif

/* delayed: the tick came clearly later than is usual on this machine. */
static inline bool was_held_off(struct pt_regs *regs, bool delayed)
{
	enum unmasked verdict = just_unmasked(regs);

	return verdict == UNMASKED_YES || (verdict == UNMASKED_MAYBE && delayed);
}

#endif
