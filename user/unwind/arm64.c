// SPDX-License-Identifier: GPL-2.0
/* The effects of A64 instructions. Capstone 4 knows none of those that sign return addresses. */
#include "unwind/bits.h"
#include "unwind/effect.h"

#define SP 31

static enum call_type call_type_of(uint32_t word)
{
	if (word >> 26 == 0x25)
		return CALL_DIRECT;
	return (word & 0xfefff000) == 0xd63f0000 ? CALL_INDIRECT : CALL_NONE;
}

static enum flow branch_flow(uint32_t word, int32_t *distance)
{
	if (call_type_of(word))
		return FLOW_CALL;
	if (word >> 26 == 0x05) {
		*distance = 4 * signed_field(word, 0, 26);
		return FLOW_JUMP;
	}
	if (word >> 24 == 0x54 || field(word, 26, 5) == 0x0d) {
		*distance = 4 * signed_field(word, 5,
					     word >> 24 != 0x54 && field(word, 25, 1) ? 14 : 19);
		return FLOW_BRANCH;
	}

	/* ret, retaa, retab, and the br x16 or x17 that ends a PLT stub or a veneer. */
	if (word == 0xd65f03c0 || (word & ~0x400U) == 0xd65f0bff || (word & ~0x20U) == 0xd61f0200)
		return FLOW_RETURN;
	return word >> 24 == 0xd5 || (word & 0xffe0001f) == 0xd4000001 ? FLOW_NEXT : FLOW_STOP;
}

/* Only the integer registers are followed, but any access may move its base. */
static void add_access(struct effect *effect, uint32_t word, unsigned int count, int32_t offset,
		       unsigned int indexing)
{
	const unsigned int registers[] = { field(word, 0, 5), field(word, 10, 5) };
	bool whole = !field(word, 26, 1) && word >> 30 == (count == 2 ? 2 : 3);
	bool load = field(word, 22, count == 2 ? 1 : 2), after = indexing == 1;
	unsigned int base = field(word, 5, 5);

	/* Either register of a pair may be the base, so load that one last. */
	for (unsigned int n = 0; n < count && !field(word, 26, 1); n++) {
		unsigned int i = count == 2 && registers[0] == base ? 1 - n : n;

		if (registers[i] != SP && whole)
			effect_move(effect, load ? MOVE_LOAD : MOVE_STORE, registers[i], base,
				    (after ? 0 : offset) + 8 * i);
		else if (registers[i] != SP && load)
			effect->clobbered |= 1U << registers[i];
	}
	if (indexing & 1)
		effect_move(effect, MOVE_SUM, base, base, offset);
}

static void decode_access(struct effect *effect, uint32_t word)
{
	bool vector = field(word, 26, 1);

	if (field(word, 27, 3) == 5)
		add_access(effect, word, 2,
			   signed_field(word, 15, 7) * (4 << (word >> (vector ? 30 : 31))),
			   field(word, 23, 2));
	else if (field(word, 27, 3) == 7 && field(word, 24, 2) == 1)
		add_access(effect, word, 1, field(word, 10, 12) << (word >> 30), 0);
	else if (field(word, 27, 3) == 7 && !field(word, 21, 1))
		add_access(effect, word, 1, signed_field(word, 12, 9), field(word, 10, 2));
	else if (!vector && field(word, 0, 5) != SP &&
		 (field(word, 27, 3) == 3 || field(word, 22, 2)))
		effect->clobbered |= 1U << field(word, 0, 5);
}

static void decode_arithmetic(struct effect *effect, uint32_t word)
{
	unsigned int target = field(word, 0, 5);
	int32_t amount = field(word, 10, 12) << 12 * field(word, 22, 1);

	/* Register 31 is the stack pointer in these, and in all others it discards the result. */
	bool has_sp = (field(word, 23, 6) == 0x22 && !field(word, 29, 1)) ||
		      (field(word, 23, 6) == 0x24 && field(word, 29, 2) != 3) ||
		      (field(word, 21, 8) == 0x59 && !field(word, 29, 1));

	if ((word & 0xbf800000) == 0x91000000)
		effect_move(effect, MOVE_SUM, target, field(word, 5, 5),
			    field(word, 30, 1) ? -amount : amount);
	else if ((word & 0xffe0ffe0) == 0xaa0003e0 && target != SP && field(word, 16, 5) != SP)
		effect_move(effect, MOVE_SUM, target, field(word, 16, 5), 0);
	else if (target != SP || has_sp)
		effect->clobbered |= 1U << target;
}

static struct effect decode(const uint8_t *code, size_t size)
{
	struct effect effect = { .size = 4, .flow = FLOW_NEXT };
	uint32_t word = size >= 4 ? word_at(code) : 0, group = field(word, 25, 4);

	if (!group)
		effect.flow = FLOW_STOP;
	else if (group >> 1 == 5)
		effect.flow = branch_flow(word, &effect.distance);
	else if ((group & 5) == 4)
		decode_access(&effect, word);
	else if (group >> 1 == 4 || (group & 7) == 5)
		decode_arithmetic(&effect, word);
	return effect;
}

static enum call_type call_before(const uint8_t code[8])
{
	return call_type_of(word_at(code + 4));
}

/* mov x8, #139; svc #0 */
static enum last_call last_call(const uint8_t code[LONGEST_INSTRUCTION])
{
	return word_at(code) == 0xd2801168 && word_at(code + 4) == 0xd4000001 ? LAST_RT_SIGRETURN :
										LAST_NONE;
}

const struct decoder_ops arm64_decoder = { decode, call_before, last_call };
