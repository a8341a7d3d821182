// SPDX-License-Identifier: GPL-2.0
/* Reads the code before an interrupted address, where that could fault. */
#include <linux/pgtable.h>
#include <linux/uaccess.h>

#include "arch/arch.h"

#ifdef CONFIG_X86_64
/* The address of the call that has just been made, if that follows an sti; otherwise 0. */
static unsigned long call_after_sti(struct pt_regs *regs)
{
	unsigned long next;
	struct {
		u8 before[3], call;
		s32 distance;
	} __packed code;

	/* Any other word on the stack could be the address of a device, which must not be read. */
	if (get_kernel_nofault(next, (unsigned long *)regs->sp) ||
	    next < __START_KERNEL_map + sizeof(code) || next >= MODULES_END ||
	    copy_from_kernel_nofault(&code, (void *)(next - sizeof(code)), sizeof(code)))
		return 0;
	if (!is_sti(code.before + 2) || code.call != X86_CALL || next + code.distance != regs->ip)
		return 0;
	return next - CALL_LENGTH;
}
#else
#define call_after_sti(regs) 0
#endif

struct pt_regs *x86_back_to_call(struct pt_regs *regs, struct pt_regs *copy)
{
	unsigned long call = call_after_sti(regs);

	if (!call)
		return regs;
	*copy = *regs;
	copy->ip = call;
	copy->sp += sizeof(long);
	return copy;
}

enum unmasked x86_unmasked_slowly(struct pt_regs *regs)
{
	u8 code[STI_WINDOW + STI_OVERRUN] __aligned(8) = {};
	enum unmasked verdict;

	if (copy_from_kernel_nofault(code, (void *)(regs->ip - STI_WINDOW), STI_WINDOW))
		return UNMASKED_MAYBE;
	verdict = decode_patched_sti(((const u64 *)(code + STI_WINDOW))[-1]);
	if (!HAVE_INLINE_STI)
		return verdict;
	return call_after_sti(regs) ? UNMASKED_YES : max(verdict, decode_inline_sti(code));
}
