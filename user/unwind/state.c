// SPDX-License-Identifier: GPL-2.0
/* Reads a copy, and evaluates the DWARF operations that PLTs and realigned stacks use. None loops. */
#include "unwind/state.h"

#include <dwarf.h>

#define STACK_SIZE 16
#define X86_PC 16

bool state_find_piece(struct unwind_state *state, uint64_t address)
{
	const uint8_t *copy = (const uint8_t *)state->copy;
	size_t size = state->copy->size;

	for (size_t at = state->copy->header_size; at + sizeof(struct kprof_piece) <= size;) {
		struct kprof_piece piece;

		memcpy(&piece, copy + at, sizeof(piece));
		at += sizeof(piece);
		if (piece.size > size - at || piece.size < sizeof(uint64_t))
			break;
		if (address - piece.address <= piece.size - state->word_size) {
			state->bytes = copy + at;
			state->address = piece.address;
			state->reach = piece.size - state->word_size + 1;
			return true;
		}
		at += piece.size;
	}
	state->left_copy = true;
	return false;
}

static bool sum_with_register(struct unwind_state *state, uint64_t number, uint64_t offset,
			      uint64_t *value)
{
	*value = state->pc;
	if (!(number == X86_PC && state->copy->machine == EM_X86_64) &&
	    !state_register(state, number, value))
		return false;
	*value += offset;
	return true;
}

/* For an operation that takes nothing off the stack. */
static bool fetch(struct unwind_state *state, const struct operation *op, uint64_t *value)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		return sum_with_register(state, op->atom - DW_OP_breg0, op->number, value);
	case DW_OP_bregx:
		return sum_with_register(state, op->number, op->number2, value);
	case DW_OP_call_frame_cfa:
		return state_register(state, BASE_CFA, value);
	}
	return false;
}

static bool combine(uint64_t atom, uint64_t *a, uint64_t b)
{
	switch (atom) {
	case DW_OP_plus:
		*a += b;
		return true;
	case DW_OP_minus:
		*a -= b;
		return true;
	case DW_OP_mul:
		*a *= b;
		return true;
	case DW_OP_and:
		*a &= b;
		return true;
	case DW_OP_shl:
		*a = b < 64 ? *a << b : 0;
		return true;
	case DW_OP_ge:
		*a = (int64_t)*a >= (int64_t)b;
		return true;
	}
	return false;
}

bool state_evaluate(struct unwind_state *state, const struct operation *op, uint64_t *value)
{
	uint64_t stack[STACK_SIZE];
	size_t depth = 0;

	for (; op->atom; op++) {
		if (depth && op->atom == DW_OP_plus_uconst) {
			stack[depth - 1] += op->number;
		} else if (depth && op->atom == DW_OP_deref) {
			if (!state_read(state, stack[depth - 1], &stack[depth - 1]))
				return false;
		} else if (depth && op->atom == DW_OP_drop) {
			depth--;
		} else if (depth >= 2 && combine(op->atom, &stack[depth - 2], stack[depth - 1])) {
			depth--;
		} else if (depth == STACK_SIZE || !fetch(state, op, &stack[depth++])) {
			return false;
		}
	}
	if (depth)
		*value = stack[depth - 1];
	return depth;
}
