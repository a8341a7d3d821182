/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A leaf function has no frame record, and nor has any function in its prologue or epilogue. The
 * caller is then only in the link register. Every path from an address agrees on whether there is a
 * record, so one path is followed until an instruction shows it. It also builds in user space, for tests.
 */
#ifndef KPROF_ARCH_ARM64_LINK_H
#define KPROF_ARCH_ARM64_LINK_H

#include <linux/types.h>

/* Enough for the unrolled loops of memcpy and the ciphers. */
#define LONGEST_PATH 256

/* Gives 0, which is no instruction, if it cannot be read. */
typedef u32 instruction_reader(void *context, u64 address);

/* bl and blr. */
static inline bool is_call(u32 instruction)
{
	return (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfffffc1f) == 0xd63f0000;
}

/* b, with no condition. */
static inline bool is_jump(u32 instruction)
{
	return (instruction & 0xfc000000) == 0x14000000;
}

/* ldp x29, x30, [sp...] in any addressing mode; or with a shadow call stack, ldr x30, [x18, #-8]!. */
static inline bool pops_frame_record(u32 instruction)
{
	return (instruction & 0xfe407fff) == 0xa8407bfd || instruction == 0xf85f8e5e;
}

/* add x29, sp, #n, of which mov x29, sp is one. */
static inline bool links_frame_record(u32 instruction)
{
	return (instruction & 0xffc003ff) == 0x910003fd;
}

/* ret, retaa and retab. */
static inline bool is_return(u32 instruction)
{
	return instruction == 0xd65f03c0 || (instruction & ~0x400) == 0xd65f0bff;
}

/* br, eret, brk and udf, after which the next instruction may be another function's. */
static inline bool ends_path(u32 instruction)
{
	return (instruction & 0xfe000000) == 0xd6000000 ||
	       (instruction & 0xffe0001f) == 0xd4200000 || instruction >> 16 == 0;
}

/* False too if the code does not settle it. A conditional branch is not taken. */
static __always_inline bool caller_is_in_link_register(u64 pc, instruction_reader *read,
						       void *context)
{
	unsigned int i;

	for (i = 0; i < LONGEST_PATH; i++) {
		u32 instruction = read(context, pc);

		if (is_return(instruction) || links_frame_record(instruction))
			return true;
		if (is_call(instruction) || pops_frame_record(instruction) ||
		    ends_path(instruction))
			return false;

		/* b has a signed offset of 26 bits, in words. */
		pc += is_jump(instruction) ? (__s32)(instruction << 6) / 16 : 4;
	}
	return false;
}

#endif
