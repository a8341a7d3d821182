// SPDX-License-Identifier: GPL-2.0
/* Looks for the instruction that unmasks interrupts, just before the interrupted address. */
#include <linux/uaccess.h>

#include "arch/arch.h"

/* msr daifclr, #n; msr daif, xN; and with pseudo-NMIs msr icc_pmr_el1, xN. */
static bool is_unmask(__le32 word)
{
	u32 instruction = le32_to_cpu(word);

	return (instruction & ~0xf00) == 0xd50340ff || (instruction & ~0x1f) == 0xd51b4220 ||
	       (instruction & ~0x1f) == 0xd5184600;
}

/* The architecture lets a few more instructions pass before the interrupt is taken. */
enum unmasked arch_unmasked(struct pt_regs *regs)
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
