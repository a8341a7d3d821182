/* SPDX-License-Identifier: GPL-2.0 */
/* What one instruction does to the stack, to the registers and to the flow of control. */
#ifndef KPROF_UNWIND_EFFECT_H
#define KPROF_UNWIND_EFFECT_H

#include <stddef.h>

#include "unwind/rule.h"

#define LONGEST_INSTRUCTION 16

enum flow {
	FLOW_STOP, /* it traps, goes to a computed address, or could not be decoded */
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_JUMP,
	FLOW_BRANCH,
	FLOW_RETURN, /* or a jump to another function, through the GOT */
};

enum move_type {
	MOVE_SUM, /* target = base + offset */
	MOVE_LOAD, /* target = the word there */
	MOVE_STORE, /* the word there = target */
	MOVE_LOAD_LIST, /* as those, for each register of the list and the words from there up */
	MOVE_STORE_LIST,
};

struct move {
	uint8_t type, target, base;
	int32_t offset;
};

struct effect {
	uint8_t size, nr_moves : 4, flow : 4;
	uint16_t list; /* a bit for each register */
	int32_t distance; /* from its start to where it jumps */
	uint32_t clobbered; /* a bit for each register that it changes in another way */
	struct move moves[3];
};

static inline void effect_move(struct effect *effect, enum move_type type, unsigned int target,
			       unsigned int base, int32_t offset)
{
	effect->moves[effect->nr_moves++] = (struct move){ type, target, base, offset };
}

enum call_type {
	CALL_NONE,
	CALL_DIRECT,
	CALL_INDIRECT,
};

/* System calls that do not return. */
enum last_call {
	LAST_NONE,
	LAST_RT_SIGRETURN,
	LAST_SIGRETURN, /* from a handler that takes no siginfo_t, on 32-bit ARM */
	LAST_EXIT,
};

struct decoder_ops {
	/* The code has LONGEST_INSTRUCTION bytes, of which size are real. */
	struct effect (*decode)(const uint8_t *code, size_t size);

	/* Of the instruction that ends with those eight bytes. */
	enum call_type (*call_before)(const uint8_t code[8]);

	/* Which of them the code makes at once. */
	enum last_call (*last_call)(const uint8_t code[LONGEST_INSTRUCTION]);
};

extern const struct decoder_ops x86_decoder, arm64_decoder, a32_decoder, thumb_decoder;

#endif
