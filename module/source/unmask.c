// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the code before an interrupted address. A tick's delay does not show that it was held
 * off: hypervisors, firmware and other timers delay ticks too, and by more than most masked sections
 * last. But a held-off interrupt arrives just after the instruction that turns interrupts back on.
 */
#include <linux/pgtable.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "source/unmask.h"

enum unmasked {
	UNMASKED_NO,
	UNMASKED_MAYBE, /* the code does not settle it, so go by the delay */
	UNMASKED_YES,
};

#if defined(CONFIG_X86)

#define X86_STI 0xfb
#define X86_POPF 0x9d

#ifdef HAVE_INLINE_STI
#define X86_CALL 0xe8
#define CALL_LENGTH 5

/* The bytes before the interrupted address that are looked at. */
#define WINDOW 16

/* Arithmetic, tests, moves and lea, with a ModRM byte and no immediate. */
static bool has_plain_operands(u8 opcode)
{
	return (opcode < 0x40 && !(opcode & 4)) || (opcode >= 0x84 && opcode <= 0x8d);
}

static bool has_byte_immediate(u8 opcode)
{
	return opcode == 0x80 || opcode == 0x83 || opcode == 0xc6;
}

/* Of a ModRM byte and the address that follows it. */
static unsigned int operand_length(const u8 *modrm)
{
	unsigned int mode = modrm[0] >> 6, sib = mode != 3 && (modrm[0] & 7) == 4;

	if (mode == 1)
		return 2 + sib;
	return 1 + sib + (mode == 2 || (!mode && (modrm[sib] & 7) == 5) ? 4 : 0);
}

/* For the few kinds of instruction that compilers put after nearly every sti; otherwise 0. */
static unsigned int length_of(const u8 *start)
{
	const u8 *at = start + (*start == 0x65);
	u8 opcode;

	at += (*at & 0xf0) == 0x40;
	opcode = *at++;
	if ((opcode & 0xf0) == 0x50 || opcode == 0xc9)
		return at - start;
	if ((opcode & 0xf8) == 0xb8)
		return at - start + 4;
	if (has_plain_operands(opcode) || opcode == 0xff)
		return at - start + operand_length(at);
	if (has_byte_immediate(opcode) || opcode == 0xc7)
		return at - start + operand_length(at) + (opcode == 0xc7 ? 4 : 1);
	return 0;
}

/* The same byte is a ModRM, as in mov %rdi,%rbx or movzbl %bl,%edi. */
static bool is_sti(const u8 *at)
{
	static const u8 others[] = { 0x63, 0x81, 0xb6, 0xb7, 0xbe, 0xbf, 0xc1, 0xd1, 0xf7 };

	/* Most displacements end in a zero, and no compiler writes add %bh,%bl. */
	if (*at != X86_STI || !at[-1])
		return *at == X86_STI;
	return !has_plain_operands(at[-1]) && !has_byte_immediate(at[-1]) &&
	       !memchr(others, at[-1], sizeof(others));
}

/* The address of the call that has just been made, if that follows an sti; otherwise 0. */
static unsigned long call_after_sti(struct pt_regs *regs)
{
	unsigned long next;
	struct {
		u8 before[2], call;
		s32 distance;
	} __packed code;

	/* Any other word on the stack could be the address of a device, which must not be read. */
	if (get_kernel_nofault(next, (unsigned long *)regs->sp) ||
	    next < __START_KERNEL_map + sizeof(code) || next >= MODULES_END ||
	    copy_from_kernel_nofault(&code, (void *)(next - sizeof(code)), sizeof(code)))
		return 0;
	if (!is_sti(code.before + 1) || code.call != X86_CALL || next + code.distance != regs->ip)
		return 0;
	return next - CALL_LENGTH;
}

struct pt_regs *unmasked_at(struct pt_regs *regs, struct pt_regs *copy)
{
	unsigned long call = call_after_sti(regs);

	if (!call)
		return regs;
	*copy = *regs;
	copy->ip = call;
	copy->sp += sizeof(long);
	return copy;
}

/* Without paravirtualisation, the compiler puts what it likes after an sti. */
static noinline enum unmasked just_unmasked_inline(struct pt_regs *regs)
{
	/* Decoding may look a little past the end. */
	u8 code[WINDOW + 8] = {};
	unsigned int i;

	if (copy_from_kernel_nofault(code, (void *)(regs->ip - WINDOW), WINDOW))
		return UNMASKED_MAYBE;
	for (i = 1; i < WINDOW - 1; i++)
		if (is_sti(code + i) && i + 1 + length_of(code + i + 1) == WINDOW)
			return UNMASKED_YES;
	if (call_after_sti(regs))
		return UNMASKED_YES;

	/* A callee may have returned straight after its sti. */
	return code[WINDOW - CALL_LENGTH] == X86_CALL ? UNMASKED_MAYBE : UNMASKED_NO;
}
#else
#define just_unmasked_inline(regs) UNMASKED_NO
#endif

/*
 * sti takes effect one instruction later. In a paravirtual kernel, as distributions build them,
 * that is a nop. Old ones have longer nops, or others for AMD, and restore the flags with popf.
 * The bytes are in the order of a little-endian word.
 */
static __always_inline bool ends_with_patched_unmask(u64 before)
{
	return before >> 16 == 0x0000441f0ffbULL || before >> 8 == 0x0000441f0f66fbULL ||
	       before >> 32 == 0x906666fb || before >> 48 == 0x9d57;
}

static enum unmasked just_unmasked(struct pt_regs *regs)
{
	enum unmasked verdict;
	u64 before;
	int i;

	if (get_kernel_nofault(before, (u64 *)(regs->ip - sizeof(before))))
		return UNMASKED_MAYBE;
	if (ends_with_patched_unmask(before))
		return UNMASKED_YES;
	verdict = just_unmasked_inline(regs);
	if (verdict != UNMASKED_NO)
		return verdict;
	if (before >> 56 == X86_POPF)
		return UNMASKED_MAYBE;
	for (i = 0; i < 7; i++, before >>= 8)
		if ((u8)before == X86_STI)
			return UNMASKED_MAYBE;
	return UNMASKED_NO;
}

#elif defined(CONFIG_ARM64)

/* msr daifclr, #n; msr daif, xN; and with pseudo-NMIs msr icc_pmr_el1, xN. */
static bool is_unmask(__le32 word)
{
	u32 instruction = le32_to_cpu(word);

	return (instruction & ~0xf00) == 0xd50340ff || (instruction & ~0x1f) == 0xd51b4220 ||
	       (instruction & ~0x1f) == 0xd5184600;
}

/* The architecture lets a few more instructions pass before the interrupt is taken. */
static enum unmasked just_unmasked(struct pt_regs *regs)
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

static enum unmasked just_unmasked(struct pt_regs *regs)
{
	return UNMASKED_MAYBE;
}

#endif

bool was_held_off(struct pt_regs *regs, bool delayed)
{
	enum unmasked verdict = just_unmasked(regs);

	return verdict == UNMASKED_YES || (verdict == UNMASKED_MAYBE && delayed);
}
