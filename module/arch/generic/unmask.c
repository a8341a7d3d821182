// SPDX-License-Identifier: GPL-2.0
/* With no decoder for the code, only a tick's delay can tell. */
#include "arch/arch.h"

enum unmasked arch_unmasked(struct pt_regs *regs)
{
	return UNMASKED_MAYBE;
}

unsigned long arch_callee(unsigned long return_address)
{
	return CALLEE_UNDECODED;
}
