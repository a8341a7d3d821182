// SPDX-License-Identifier: GPL-2.0
/* Looks for the instruction that unmasks interrupts, just before the interrupted address. */
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "arch/arm64/link.h"

/* msr daifclr, #n; msr daif, xN; and with pseudo-NMIs msr icc_pmr_el1, xN. */
static bool is_unmask(__le32 word)
{
	u32 instruction = le32_to_cpu(word);

	return (instruction & ~0xf00) == 0xd50340ff || (instruction & ~0x1f) == 0xd51b4220 ||
	       (instruction & ~0x1f) == 0xd5184600;
}

static bool falls_through(__le32 word)
{
	return !ends_path(le32_to_cpu(word)) && !is_jump(le32_to_cpu(word));
}

/* The architecture lets a few more instructions pass before the interrupt is taken. */
enum unmasked arch_unmasked(struct pt_regs *regs)
{
	__le32 before[4];
	int i;

	read_code_before(before, sizeof(before), regs->pc);
	if (is_unmask(before[3]))
		return UNMASKED_YES;
	for (i = 2; i >= 0 && falls_through(before[i + 1]); i--)
		if (is_unmask(before[i]))
			return UNMASKED_MAYBE;
	return UNMASKED_NO;
}

/* A module reaches far functions through a stub: adrp x16, add x16 and br x16. */
static unsigned long through_stub(unsigned long address)
{
	__le32 stub[3];
	u32 adrp;

	if (copy_from_kernel_nofault(stub, (void *)address, sizeof(stub)))
		return CALLEE_INDIRECT;
	adrp = le32_to_cpu(stub[0]);
	if ((adrp & 0x9f00001f) != 0x90000010 || le32_to_cpu(stub[2]) != 0xd61f0200)
		return address;
	return round_down(address, SZ_4K) +
	       sign_extend64((adrp >> 3 & 0x1ffffc) | (adrp >> 29 & 3), 20) * SZ_4K +
	       (le32_to_cpu(stub[1]) >> 10 & 0xfff);
}

unsigned long arch_callee(unsigned long return_address)
{
	unsigned long call = return_address - sizeof(u32);
	__le32 word;

	/* bl has a signed offset of 26 bits, in words. */
	if (get_kernel_nofault(word, (__le32 *)call) || le32_to_cpu(word) >> 26 != 0x25)
		return CALLEE_INDIRECT;
	return through_stub(call + sign_extend64(le32_to_cpu(word), 25) * sizeof(u32));
}
