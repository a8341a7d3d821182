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
};

struct move {
	uint8_t type, target, base;
	int32_t offset;
};

struct effect {
	uint8_t size, flow, nr_moves;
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

struct decoder_ops {
	struct effect (*decode)(const uint8_t *code, size_t size);

	/* Of the instruction that ends with those eight bytes. */
	enum call_type (*call_before)(const uint8_t code[8]);

	/* Whether they begin the code that returns from a signal handler. */
	bool (*is_sigreturn)(const uint8_t code[LONGEST_INSTRUCTION]);
};

extern const struct decoder_ops x86_decoder, arm64_decoder;

#endif
