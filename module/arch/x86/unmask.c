// SPDX-License-Identifier: GPL-2.0
/* Reads the code before an interrupted address, where that could fault. */
#include <linux/hash.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "arch/x86/calls.h"

#define DETOUR_BITS 5
#define DETOUR_REACH 1024
#define DETOUR_STEP 128

struct detour {
	unsigned long address;
	u32 text_epoch;
	bool exists;
};

static DEFINE_PER_CPU(struct detour[1 << DETOUR_BITS], kprof_detours);

/* The address of the call that has just been made, if that follows an sti; otherwise 0. */
static unsigned long call_after_sti(struct pt_regs *regs)
{
	unsigned long next;
	struct {
		u8 before[3], call;
		s32 distance;
	} __packed code;

	if (get_kernel_nofault(next, (unsigned long *)regs->sp) || !x86_could_be_text(next) ||
	    copy_from_kernel_nofault(&code, (void *)(next - sizeof(code)), sizeof(code)))
		return 0;
	if (!is_sti(code.before + 2) || code.call != X86_CALL || next + code.distance != regs->ip)
		return 0;
	return next - CALL_LENGTH;
}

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

/* Compilers move a conditional sti to the end of its function, and jump back from there. */
static bool has_detour(unsigned long address)
{
	u8 code[2 + DETOUR_STEP + STI_OVERRUN];
	long at;

	for (at = 0; at < DETOUR_REACH; at += DETOUR_STEP) {
		if (copy_from_kernel_nofault(code, (void *)(address + at - 2), sizeof(code)))
			return false;
		if (has_sti_and_jump(code + 2, DETOUR_STEP, at))
			return true;
	}
	return false;
}

/* The search is slow, so the last answers are kept. */
bool x86_follows_detour(const struct pt_regs *regs)
{
	struct detour *known = this_cpu_ptr(&kprof_detours[hash_long(regs->ip, DETOUR_BITS)]);
	u32 epoch = READ_ONCE(x86_text_epoch);

	if (known->address != regs->ip || known->text_epoch != epoch)
		*known = (struct detour){ regs->ip, epoch, has_detour(regs->ip) };
	return known->exists;
}

/*
 * With no sti of its own before it; x86_back_to_call() leaves one as the last byte. What looks like
 * a call may be the middle of another instruction, and then it leads to no function's start.
 */
bool x86_follows_call(const struct pt_regs *regs)
{
	unsigned long callee = arch_callee(regs->ip);
	u8 code[STI_WINDOW + STI_OVERRUN] = {};

	return !copy_from_kernel_nofault(code, (void *)(regs->ip - STI_WINDOW), STI_WINDOW) &&
	       decode_inline_sti(code) == UNMASKED_MAYBE && !is_sti(code + STI_WINDOW - 1) &&
	       x86_is_in_function(callee, callee) && !x86_follows_detour(regs);
}

enum unmasked x86_unmasked_slowly(struct pt_regs *regs)
{
	u8 code[STI_WINDOW + STI_OVERRUN] __aligned(8) = {};
	enum unmasked verdict;

	read_code_before(code, STI_WINDOW, regs->ip);
	verdict = decode_patched_sti(((const u64 *)(code + STI_WINDOW))[-1]);
	if (!HAVE_INLINE_STI)
		return verdict;
	return call_after_sti(regs) ? UNMASKED_YES : max(verdict, decode_inline_sti(code));
}
