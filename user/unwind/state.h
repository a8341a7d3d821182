/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of one frame, and the copy of the stack that they point into. */
#ifndef KPROF_UNWIND_STATE_H
#define KPROF_UNWIND_STATE_H

#include <linux/kprof.h>
#include <string.h>

#include "unwind/rule.h"

struct unwind_state {
	uint64_t pc;
	uint64_t values[NR_REGISTERS + 1]; /* the last is the CFA */
	uint64_t known; /* a bit for each of those */

	const struct kprof_copy *copy;
	const uint8_t *bytes; /* of the piece that was last read */
	uint64_t address, reach; /* a word of it starts less than reach past address */
	uint8_t word_size;
	bool left_copy; /* a read has failed */
	bool lacked_register;
};

/* Makes the piece with that word the present one. */
bool state_find_piece(struct unwind_state *state, uint64_t address);

static inline bool state_read(struct unwind_state *state, uint64_t address, uint64_t *word)
{
	uint32_t narrow;

	if (address - state->address >= state->reach && !state_find_piece(state, address))
		return false;
	if (state->word_size == sizeof(*word)) {
		memcpy(word, state->bytes + (address - state->address), sizeof(*word));
	} else {
		memcpy(&narrow, state->bytes + (address - state->address), sizeof(narrow));
		*word = narrow;
	}
	return true;
}

static inline bool state_register(struct unwind_state *state, uint64_t number, uint64_t *value)
{
	if (number > BASE_CFA || !(state->known & REGISTER_BIT(number))) {
		state->lacked_register = true;
		return false;
	}
	*value = state->values[number];
	return true;
}

bool state_evaluate(struct unwind_state *state, const struct operation *expression,
		    uint64_t *value);

static inline bool state_follow(struct unwind_state *state, const struct recipe *recipe,
				uint64_t *value)
{
	if (recipe->expression ? !state_evaluate(state, recipe->expression, value) :
				 !state_register(state, recipe->base, value))
		return false;
	*value += recipe->offset;
	return !recipe->load || state_read(state, *value, value);
}

#endif
