// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel stacks on powerpc and s390, where a function saves its return address in its caller's frame.
 * The exported walkers give the stale word of the innermost frame, and miss a leaf's caller.
 */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "arch/generic/stacktrace.h"

#ifdef CONFIG_S390
#include <asm/stacktrace.h>

#define NEXT_FRAME offsetof(struct stack_frame, back_chain)
#define RETURN_ADDRESS offsetof(struct stack_frame, gprs[8])
#define LINK(regs) ((regs)->gprs[14])
#define STACK_POINTER(regs) ((regs)->gprs[15])

/* Code that has saved r14 may use it for anything. So look for a brasl or a basr that sets it. */
static bool may_be_return_address(unsigned long link)
{
	u16 code[3];

	return !copy_from_kernel_nofault(code, (void *)(link - sizeof(code)), sizeof(code)) &&
	       (code[0] == 0xc0e5 || code[2] >> 4 == 0x0de);
}

/* Those of the code that an exception interrupted, if this is its frame. */
static const struct pt_regs *regs_in(unsigned long frame, unsigned long next)
{
	return next ? NULL : (void *)(frame + STACK_FRAME_OVERHEAD);
}
#else
#define NEXT_FRAME 0
#define RETURN_ADDRESS (STACK_FRAME_LR_SAVE * sizeof(long))
#define LINK(regs) ((regs)->link)
#define STACK_POINTER(regs) ((regs)->gpr[1])
#ifndef STACK_INT_FRAME_REGS
#define STACK_INT_FRAME_REGS STACK_FRAME_OVERHEAD
#define STACK_INT_FRAME_MARKER (STACK_FRAME_MARKER * sizeof(long))
#endif

/* A branch with its link bit. */
static bool may_be_return_address(unsigned long link)
{
	u32 before;

	return !get_kernel_nofault(before, (u32 *)link - 1) && before & 1 &&
	       (before >> 26) - 16 < 4;
}

/* A marker outlives its frame, but the saved stack pointer then differs. */
static const struct pt_regs *regs_in(unsigned long frame, unsigned long next)
{
	const struct pt_regs *regs = (void *)(frame + STACK_INT_FRAME_REGS);
	unsigned long marker, sp;

	if (regs == task_pt_regs(current))
		return regs;
	return !get_kernel_nofault(marker, (unsigned long *)(frame + STACK_INT_FRAME_MARKER)) &&
			       marker == STACK_FRAME_REGS_MARKER &&
			       !get_kernel_nofault(sp, &regs->gpr[1]) && sp == next ?
		       regs :
		       NULL;
}
#endif

static bool read_word(unsigned long *word, unsigned long address)
{
	return IS_ALIGNED(address, sizeof(long)) &&
	       !get_kernel_nofault(*word, (unsigned long *)address);
}

/* The link register is the only record of a caller until the function saves it or makes a call. */
static bool add_linked_caller(struct frames *frames, struct pt_regs *regs)
{
	unsigned long link = LINK(regs), outer, saved;

	if (read_word(&outer, STACK_POINTER(regs) + NEXT_FRAME) &&
	    read_word(&saved, outer + RETURN_ADDRESS) && saved == link)
		return true;
	return !may_be_return_address(link) ||
	       in_same_function(frames, instruction_pointer(regs), link) ||
	       frames_add(frames, link - 1);
}

/* Follows the chain to its end, or to an exception's frame, whose registers it then gives. */
static bool add_callers(struct frames *frames, unsigned long frame, const struct pt_regs **outer)
{
	unsigned long next, address;

	for (; read_word(&next, frame + NEXT_FRAME); frame = next) {
		*outer = regs_in(frame, next);
		if (*outer || !next)
			return true;
		if (!read_word(&address, next + RETURN_ADDRESS))
			return false;
		if (!address)
			return true;
		if (!frames_add(frames, address - 1))
			return false;
	}
	return false;
}

bool frames_unwind(struct frames *frames, struct pt_regs *regs)
{
	const struct pt_regs *outer;
	struct pt_regs copy;

	while (add_linked_caller(frames, regs) &&
	       add_callers(frames, STACK_POINTER(regs), &outer)) {
		if (!outer || outer == task_pt_regs(current))
			return true;
		regs = &copy;
		if (copy_from_kernel_nofault(regs, outer, sizeof(copy)) || user_mode(regs) ||
		    !frames_add(frames, instruction_pointer(regs)))
			break;
	}
	return false;
}
