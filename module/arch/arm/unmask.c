// SPDX-License-Identifier: GPL-2.0
/* Looks for the instruction that unmasks interrupts, just before the interrupted address. */
#include <linux/uaccess.h>

#include <asm/opcodes.h>

#include "arch/arch.h"

/* The architecture lets a few more instructions pass before the interrupt is taken. */
#define BYTES_SEARCHED 16

/* cpsie with i, and msr to the control field of cpsr. */
static bool ends_with_unmask(const void *end)
{
	const u16 *halves = end;
	u32 word;

	if (IS_ENABLED(CONFIG_THUMB2_KERNEL))
		return (__mem_to_opcode_thumb16(halves[-1]) & 0xfffa) == 0xb662 ||
		       ((__mem_to_opcode_thumb16(halves[-2]) & 0xfff0) == 0xf380 &&
			(__mem_to_opcode_thumb16(halves[-1]) & 0xf1ff) == 0x8100);
	word = __mem_to_opcode_arm(((const u32 *)end)[-1]);
	return (word & 0xfffffebf) == 0xf1080080 || (word & 0x0ff1fff0) == 0x0121f000;
}

enum unmasked arch_unmasked(struct pt_regs *regs)
{
	const unsigned int step = IS_ENABLED(CONFIG_THUMB2_KERNEL) ? 2 : 4;
	u32 before[BYTES_SEARCHED / sizeof(u32)];
	const u8 *end = (const u8 *)before + sizeof(before);
	unsigned int back;

	read_code_before(before, sizeof(before), regs->ARM_pc);
	for (back = 0; back + sizeof(u32) <= sizeof(before); back += step)
		if (ends_with_unmask(end - back))
			return back ? UNMASKED_MAYBE : UNMASKED_YES;
	return UNMASKED_NO;
}

unsigned long arch_callee(unsigned long return_address)
{
	return CALLEE_UNDECODED;
}
