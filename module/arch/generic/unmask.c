// SPDX-License-Identifier: GPL-2.0
/* With no decoder for the code, nothing is flagged: on a board, a tick's delay alone is mostly wrong. */
#include "arch/arch.h"

enum unmasked arch_unmasked(struct pt_regs *regs)
{
	return UNMASKED_NO;
}

unsigned long arch_callee(unsigned long return_address)
{
	return CALLEE_UNDECODED;
}
