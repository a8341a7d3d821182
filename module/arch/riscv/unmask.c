// SPDX-License-Identifier: GPL-2.0
/* An interrupt that was waiting is taken straight after the write that sets the enable bit. */
#include <asm/csr.h>
#include <linux/uaccess.h>

#include "arch/arch.h"

#define OPCODE_CSRS 0x2073
#define OPCODE_CSRSI 0x6073
#define SOURCE_SHIFT 15
#define SOURCE_MASK (0x1fU << SOURCE_SHIFT)

enum unmasked arch_unmasked(struct pt_regs *regs)
{
	const u32 status = (u32)CSR_STATUS << 20;
	__le16 halves[2];
	u32 instruction, source;

	read_code_before(halves, sizeof(halves), regs->epc);
	instruction = le16_to_cpu(halves[0]) | (u32)le16_to_cpu(halves[1]) << 16;
	source = (instruction & SOURCE_MASK) >> SOURCE_SHIFT;
	instruction &= ~SOURCE_MASK;
	if (instruction == (status | OPCODE_CSRSI))
		return source & SR_IE ? UNMASKED_YES : UNMASKED_NO;

	/* The saved registers are in the order of their numbers, with the address in place of x0. */
	return instruction == (status | OPCODE_CSRS) && source &&
			       ((unsigned long *)regs)[source] & SR_IE ?
		       UNMASKED_YES :
		       UNMASKED_NO;
}

unsigned long arch_callee(unsigned long return_address)
{
	return CALLEE_UNDECODED;
}
