/* SPDX-License-Identifier: GPL-2.0 */
/* Finds an sti or popf in the bytes before an address. It also builds in user space, for tests. */
#ifndef KPROF_ARCH_X86_STI_H
#define KPROF_ARCH_X86_STI_H

#include <linux/string.h>
#include <linux/types.h>

#include "arch/unmasked.h"

#define X86_STI 0xfb
#define X86_POPF 0x9d
#define X86_WIDE_PREFIX 0x48
#define X86_JE 0x74
#define X86_SHIFT 0xc1
#define X86_CALL 0xe8
#define X86_JMP 0xe9
#define X86_SHORT_JMP 0xeb
#define CALL_LENGTH 5

/* The bytes before the interrupted address that are decoded, and how far past them that may read. */
#define STI_WINDOW 16
#define STI_OVERRUN 8

/* In 32-bit code, these bytes are inc and dec of a register. */
static inline bool is_rex(u8 byte)
{
#ifdef CONFIG_X86_32
	byte = 0;
#endif
	return (byte & 0xf0) == 0x40;
}

/* Arithmetic, tests, moves and lea, with a ModRM byte and no immediate. */
static inline bool has_plain_operands(u8 opcode)
{
	return (opcode < 0x40 && !(opcode & 4)) || (opcode >= 0x84 && opcode <= 0x8d);
}

static inline bool has_byte_immediate(u8 opcode)
{
	return opcode == 0x80 || opcode == 0x83 || opcode == 0xc6;
}

/* Not the rest of that opcode's group: many a negative displacement ends in fb ff ff. */
static inline bool is_inc_or_dec(u8 opcode, u8 modrm)
{
	return opcode == 0xff && !(modrm & 0x30);
}

/* Of a ModRM byte and the address that follows it. */
static inline unsigned int operand_length(const u8 *modrm)
{
	unsigned int mode = modrm[0] >> 6, sib = mode != 3 && (modrm[0] & 7) == 4;

	if (mode == 1)
		return 2 + sib;
	return 1 + sib + (mode == 2 || (!mode && (modrm[sib] & 7) == 5) ? 4 : 0);
}

static inline const u8 *skip_prefixes(const u8 *at)
{
	at += (*at | 1) == 0x65; /* %fs or %gs */
	return at + is_rex(*at);
}

/* For the few kinds of instruction that compilers put after nearly every sti; otherwise 0. */
static inline unsigned int length_of(const u8 *start)
{
	const u8 *at = skip_prefixes(start);
	u8 rex = at > start && is_rex(at[-1]) ? at[-1] : 0, opcode = *at++;

	if (((opcode & 0xe0) == 0x40 && !is_rex(opcode)) || opcode == 0xc9)
		return at - start;
	if ((opcode & 0xf8) == 0xb8)
		return at - start + ((rex & 0xf8) == X86_WIDE_PREFIX ? 8 : 4);
	if (has_plain_operands(opcode) || is_inc_or_dec(opcode, *at))
		return at - start + operand_length(at);
	/* With no prefix, a shift's opcode is often the top of an address, as in 0xc1fb4520. */
	if (has_byte_immediate(opcode) || opcode == 0xc7 || (opcode == X86_SHIFT && rex))
		return at - start + operand_length(at) + (opcode == 0xc7 ? 4 : 1);
	return 0;
}

/* Likewise for movzx, movsx, a push from memory, and operations with an immediate. These follow few. */
static inline unsigned int length_of_rarer(const u8 *start)
{
	const u8 *at = skip_prefixes(start);
	u8 opcode = *at++;

	if (opcode == 0x0f && (*at & 0xf6) == 0xb6)
		return at + 1 - start + operand_length(at + 1);
	if (opcode == 0xff && (*at & 0x38) == 0x30)
		return at - start + operand_length(at);
	if (opcode == X86_SHIFT)
		return at - start + operand_length(at) + 1;
	if (opcode == 0x81 || ((opcode | 1) == 0xf7 && !(*at & 0x38)))
		return at - start + operand_length(at) + (opcode == 0xf6 ? 1 : 4);
	return 0;
}

static inline bool follows_short_jump(const u8 *at)
{
	return at[-2] == X86_SHORT_JMP || (at[-2] & 0xf0) == 0x70;
}

/* The byte of an sti as the ModRM of a mov, a cmp or 64-bit arithmetic. It reads two bytes back. */
static inline bool is_common_modrm(const u8 *at)
{
	if (at[-1] == 0x89 || at[-1] == 0x39)
		return true;
	return is_rex(at[-2]) && (at[-1] == 0x01 || at[-1] == 0x29 || at[-1] == 0x63);
}

/* False wherever it could be a ModRM, as in movzbl %bl,%edi. It reads two bytes back. */
static inline bool is_sti(const u8 *at)
{
	static const u8 others[] = { 0x63, 0x81, 0xb6, 0xb7, 0xbe, 0xbf, X86_SHIFT, 0xd1, 0xf7 };

	/* Most displacements end in a zero, and no compiler writes add %bh,%bl. */
	if (*at != X86_STI || !at[-1])
		return *at == X86_STI;
	/* local_irq_restore() is often a je over the sti alone. */
	if (at[-2] == X86_JE && at[-1] == 1)
		return true;
	return !has_plain_operands(at[-1]) && !has_byte_immediate(at[-1]) &&
	       !memchr(others, at[-1], sizeof(others));
}

/* Without paravirtualisation, the compiler puts what it likes after an sti. */
static inline enum unmasked decode_inline_sti(const u8 code[STI_WINDOW + STI_OVERRUN])
{
	const u8 *at, *end = code + STI_WINDOW;
	/* A callee may have returned straight after its sti. */
	bool maybe = end[-CALL_LENGTH] == X86_CALL;

	for (at = code + 2; at < end - 1; at++) {
		if (!is_sti(at))
			continue;
		if (at + 1 + length_of(at + 1) == end)
			return UNMASKED_YES;
		if (at + 1 + length_of_rarer(at + 1) != end)
			continue;
		/* Elsewhere, the byte is more often an offset of -5, or the end of a mask. */
		if (!at[-1] || (at[-2] == X86_JE && at[-1] == 1))
			return UNMASKED_YES;
		maybe = true;
	}
	return maybe ? UNMASKED_MAYBE : UNMASKED_NO;
}

/*
 * Whether an sti among these bytes is followed by a jump to the address that far before them.
 * It reads two bytes back.
 */
static inline bool has_sti_and_jump(const u8 *code, size_t bytes, long distance)
{
	const u8 *at, *end = code + bytes;

	for (at = code; (at = memchr(at, X86_STI, end - at)); at++) {
		long back = -distance - (at - code);
		s32 near = at[2] | at[3] << 8 | at[4] << 16 | (u32)at[5] << 24;

		if (is_common_modrm(at) && !follows_short_jump(at))
			continue;
		if ((at[1] == X86_SHORT_JMP && (s8)at[2] == back - 3) ||
		    (at[1] == X86_JMP && near == back - 6))
			return true;
	}
	return false;
}

/*
 * sti takes effect one instruction later. In a paravirtual kernel, as distributions build them,
 * that is a nop. Old ones have longer nops, or others for AMD, and restore the flags with popf.
 * before is the last eight bytes, as a little-endian word.
 */
static __always_inline enum unmasked decode_patched_sti(u64 before)
{
	const u64 ones = 0x01010101010101ULL, others = before ^ ones * X86_STI;

	/* The test for a zero among seven bytes. Most code has no sti byte, and ends here. */
	if (!((others - ones) & ~others & ones << 7) && before >> 56 != X86_POPF)
		return UNMASKED_NO;
	if (before >> 16 == 0x0000441f0ffbULL || before >> 8 == 0x0000441f0f66fbULL ||
	    before >> 32 == 0x906666fb || before >> 48 == 0x9d57)
		return UNMASKED_YES;
	return UNMASKED_MAYBE;
}

#endif
