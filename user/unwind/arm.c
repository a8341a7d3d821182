// SPDX-License-Identifier: GPL-2.0
/*
 * The effects of A32 and Thumb instructions on a frame. Builds for boards have no Capstone, and few
 * instructions matter: any other change to a saved register is undone before the return.
 * A conditional instruction counts as executed, which gives one of the real paths.
 */
#include "unwind/bits.h"
#include "unwind/effect.h"

#define IP 12
#define SP 13
#define LR 14
#define PC 15
#define ALWAYS 14

#define NR_EXIT 1
#define NR_SIGRETURN 119
#define NR_RT_SIGRETURN 173

static uint32_t rotate_right(uint32_t value, unsigned int bits)
{
	return value >> bits | value << (-bits & 31);
}

static void clobber(struct effect *effect, unsigned int target)
{
	if (target == PC)
		effect->flow = FLOW_STOP;
	effect->clobbered |= 1U << target;
}

static void add(struct effect *effect, unsigned int target, unsigned int base, uint32_t amount)
{
	if (target == PC && base == LR && !amount)
		effect->flow = FLOW_RETURN;
	else if (target == PC || base == PC)
		clobber(effect, target);
	else
		effect_move(effect, MOVE_SUM, target, base, amount);
}

static void push(struct effect *effect, uint32_t list)
{
	effect->list = list;
	effect_move(effect, MOVE_SUM, SP, SP, -4 * __builtin_popcount(list));
	effect_move(effect, MOVE_STORE_LIST, 0, SP, 0);
}

/* A load of pc counts as one of lr, and then a return. */
static void pop(struct effect *effect, uint32_t list)
{
	effect->list = list & 1U << PC ? (list & ~(1U << PC)) | 1U << LR : list;
	effect_move(effect, MOVE_LOAD_LIST, 0, SP, 0);
	effect_move(effect, MOVE_SUM, SP, SP, 4 * __builtin_popcount(list));
	if (list & 1U << PC)
		effect->flow = FLOW_RETURN;
}

/* Of one register at sp, or of two if second is not PC. */
struct access {
	unsigned int first, second, bytes;
	bool load, before, upwards, moves_sp;
};

static void access_stack(struct effect *effect, struct access access)
{
	enum move_type type = access.load ? MOVE_LOAD : MOVE_STORE;
	int32_t step = access.upwards ? access.bytes : -access.bytes;
	int32_t offset = access.before ? step : 0;

	if (access.first == PC && access.load)
		effect->flow = access.moves_sp ? FLOW_RETURN : FLOW_STOP;
	effect_move(effect, type, access.first == PC ? LR : access.first, SP, offset);
	if (access.second != PC)
		effect_move(effect, type, access.second, SP, offset + 4);
	if (access.moves_sp)
		effect_move(effect, MOVE_SUM, SP, SP, step);
}

/* Through ip or pc, it is a veneer or a PLT stub. */
static void branch_to_register(struct effect *effect, unsigned int number, bool links)
{
	effect->flow = links ? FLOW_CALL : number == IP || number >= LR ? FLOW_RETURN : FLOW_STOP;
}

static void branch(struct effect *effect, unsigned int condition, int32_t distance)
{
	effect->flow = condition == ALWAYS ? FLOW_JUMP : FLOW_BRANCH;
	effect->distance = distance;
}

/* vpush and vpop, which both instruction sets encode alike. */
static bool moves_floats(struct effect *effect, uint32_t word)
{
	bool pushes = (word & 0x0fbf0e00) == 0x0d2d0a00, pops = (word & 0x0fbf0e00) == 0x0cbd0a00;

	if (pushes || pops)
		add(effect, SP, SP, (pushes ? -4 : 4) * (int)field(word, 0, 8));
	return pushes || pops;
}

static void decode_a32_arithmetic(struct effect *effect, uint32_t word)
{
	unsigned int target = field(word, 12, 4), opcode = field(word, 21, 5);
	uint32_t amount = rotate_right(field(word, 0, 8), 2 * field(word, 8, 4));

	if (opcode == 0x14 || opcode == 0x12)
		add(effect, target, field(word, 16, 4), opcode == 0x14 ? amount : -amount);
	else if (opcode == 0x0d && !field(word, 4, 8))
		add(effect, target, field(word, 0, 4), 0);
	else if (field(word, 23, 2) != 2 && (word & 0x02000090) != 0x90)
		clobber(effect, target);
}

static void decode_a32_word(struct effect *effect, uint32_t word)
{
	unsigned int target = field(word, 12, 4);
	struct access access = { target,
				 PC,
				 field(word, 0, 12),
				 field(word, 20, 1),
				 field(word, 24, 1),
				 field(word, 23, 1),
				 !field(word, 24, 1) || field(word, 21, 1) };

	if ((word & 0x0fffffd0) == 0x012fff10) {
		branch_to_register(effect, field(word, 0, 4), field(word, 5, 1));
	} else if (field(word, 24, 4) == 0xa) {
		branch(effect, word >> 28, 8 + 4 * signed_field(word, 0, 24));
	} else if (field(word, 16, 12) == 0x92d) {
		push(effect, field(word, 0, 16));
	} else if (field(word, 16, 12) == 0x8bd) {
		pop(effect, field(word, 0, 16));
	} else if ((word & 0x0e4f0000) == 0x040d0000) {
		access_stack(effect, access);
	} else if ((word & 0x0e5f10d0) == 0x004d00d0) {
		access.second = target + 1;
		access.bytes = field(word, 8, 4) << 4 | field(word, 0, 4);
		access.load = !field(word, 5, 1);
		access_stack(effect, access);
	} else if ((word & 0x0c50f000) == 0x0410f000) {
		effect->flow = field(word, 16, 4) == IP ? FLOW_RETURN : FLOW_STOP;
	} else if ((word & 0x0e108000) == 0x08108000 || (word & 0x0ff000f0) == 0x07f000f0) {
		effect->flow = FLOW_STOP;
	} else if (!moves_floats(effect, word) && !field(word, 26, 2)) {
		decode_a32_arithmetic(effect, word);
	}
}

static enum call_type a32_call_type(uint32_t word)
{
	if (field(word, 24, 4) == 0xb || word >> 24 == 0xfa)
		return CALL_DIRECT;
	return (word & 0x0ffffff0) == 0x012fff30 ? CALL_INDIRECT : CALL_NONE;
}

static struct effect decode_a32(const uint8_t *code, size_t size)
{
	struct effect effect = { .size = 4, .flow = FLOW_NEXT };
	uint32_t word = word_at(code);

	if (size < 4)
		return (struct effect){};
	if (a32_call_type(word))
		effect.flow = FLOW_CALL;
	else if (word >> 28 <= ALWAYS)
		decode_a32_word(&effect, word);

	/* A switch goes on to its default. */
	if (effect.flow == FLOW_STOP && word >> 28 < ALWAYS)
		return (struct effect){ .size = 4, .flow = FLOW_NEXT };
	return effect;
}

static void decode_narrow(struct effect *effect, uint32_t half)
{
	unsigned int byte = field(half, 0, 8), low = field(half, 8, 3);
	unsigned int any = field(half, 7, 1) << 3 | field(half, 0, 3);

	switch (half >> 8) {
	case 0x1c ... 0x1f:
		add(effect, field(half, 0, 3), field(half, 3, 3),
		    (field(half, 9, 1) ? -1 : 1) * (int)field(half, 6, 3));
		break;
	case 0x30 ... 0x3f:
		add(effect, low, low, field(half, 11, 1) ? -byte : byte);
		break;
	case 0x44:
		clobber(effect, any);
		break;
	case 0x46:
		add(effect, any, field(half, 3, 4), 0);
		break;
	case 0x47:
		branch_to_register(effect, field(half, 3, 4), field(half, 7, 1));
		break;
	case 0x90 ... 0x9f:
		effect_move(effect, field(half, 11, 1) ? MOVE_LOAD : MOVE_STORE, low, SP, 4 * byte);
		break;
	case 0xa8 ... 0xaf:
		add(effect, low, SP, 4 * byte);
		break;
	case 0xb0:
		add(effect, SP, SP, (field(half, 7, 1) ? -4 : 4) * (int)field(half, 0, 7));
		break;
	case 0xb1:
	case 0xb3:
	case 0xb9:
	case 0xbb:
		branch(effect, 0, 4 + 64 * field(half, 9, 1) + 2 * field(half, 3, 5));
		break;
	case 0xb4 ... 0xb5:
		push(effect, byte | field(half, 8, 1) << LR);
		break;
	case 0xbc ... 0xbd:
		pop(effect, byte | field(half, 8, 1) << PC);
		break;
	case 0xbe:
	case 0xde:
		effect->flow = FLOW_STOP;
		break;
	case 0xd0 ... 0xdd:
		branch(effect, field(half, 8, 4), 4 + 2 * signed_field(half, 0, 8));
		break;
	case 0xe0 ... 0xe7:
		branch(effect, ALWAYS, 4 + 2 * signed_field(half, 0, 11));
		break;
	}
}

static void decode_wide_branch(struct effect *effect, uint32_t word)
{
	uint32_t sign = field(word, 26, 1), j1 = field(word, 13, 1), j2 = field(word, 11, 1);
	uint32_t far =
		sign << 23 | (j1 == sign) << 22 | (j2 == sign) << 21 | field(word, 16, 10) << 11;
	uint32_t near = sign << 19 | j2 << 18 | j1 << 17 | field(word, 16, 6) << 11;

	if (field(word, 14, 1))
		effect->flow = FLOW_CALL;
	else if (field(word, 12, 1))
		branch(effect, ALWAYS, 4 + 2 * signed_field(far | field(word, 0, 11), 0, 24));
	else if (field(word, 22, 4) < ALWAYS)
		branch(effect, field(word, 22, 4),
		       4 + 2 * signed_field(near | field(word, 0, 11), 0, 20));
	else if (field(word, 20, 7) == 0x7f)
		effect->flow = FLOW_STOP;
}

/* No frame's size is one of the constants that repeat a byte. */
static void decode_wide_arithmetic(struct effect *effect, uint32_t word)
{
	uint32_t amount = field(word, 26, 1) << 11 | field(word, 12, 3) << 8 | field(word, 0, 8);
	unsigned int target = field(word, 8, 4), opcode = field(word, 21, 5);
	bool has_constant = word >> 27 == 0x1e, is_plain = opcode & 0x10;

	if (target == PC)
		return;
	if (has_constant &&
	    (opcode == 0x08 || opcode == 0x0d || opcode == 0x10 || opcode == 0x15) &&
	    (is_plain || amount < 0x100 || amount >= 0x400)) {
		if (!is_plain && amount >= 0x400)
			amount = rotate_right(0x80 | field(amount, 0, 7), amount >> 7);
		add(effect, target, field(word, 16, 4), opcode & 1 ? -amount : amount);
	} else if ((word & 0xffef70f0) == 0xea4f0000) {
		add(effect, target, field(word, 0, 4), 0);
	} else {
		clobber(effect, target);
	}
}

/* The first halfword is the upper one. */
static void decode_wide(struct effect *effect, uint32_t word)
{
	unsigned int target = field(word, 12, 4), byte = field(word, 0, 8);
	bool load = field(word, 20, 1);

	if (word >> 16 == 0xe92d)
		push(effect, field(word, 0, 16));
	else if (word >> 16 == 0xe8bd)
		pop(effect, field(word, 0, 16));
	else if ((word & 0xfe4f0000) == 0xe84d0000 && word & 0x01200000)
		access_stack(effect, (struct access){ target, field(word, 8, 4), 4 * byte, load,
						      field(word, 24, 1), field(word, 23, 1),
						      field(word, 21, 1) });
	else if ((word & 0xffef0800) == 0xf84d0800)
		access_stack(effect, (struct access){ target, PC, byte, load, field(word, 10, 1),
						      field(word, 9, 1), field(word, 8, 1) });
	else if ((word & 0xffef0000) == 0xf8cd0000)
		access_stack(effect, (struct access){ target, PC, field(word, 0, 12), load, true,
						      true, false });
	else if ((word & 0xff70f000) == 0xf850f000 || (word & 0xfff0ffe0) == 0xe8d0f000 ||
		 (word & 0xfe508000) == 0xe8108000)
		effect->flow = FLOW_STOP; /* ldr, tbb, tbh or ldm sets pc */
	else if ((word & 0xf8008000) == 0xf0008000)
		decode_wide_branch(effect, word);
	else if (word >> 27 == 0x1e || word >> 25 == 0x75)
		decode_wide_arithmetic(effect, word);
	else if (word >> 28 == ALWAYS)
		moves_floats(effect, word);
}

static struct effect decode_thumb(const uint8_t *code, size_t size)
{
	uint32_t word = rotate_right(word_at(code), 16);
	struct effect effect = { .size = word >> 27 >= 0x1d ? 4 : 2, .flow = FLOW_NEXT };

	if (size < effect.size)
		return (struct effect){};
	if (effect.size == 4)
		decode_wide(&effect, word);
	else
		decode_narrow(&effect, word >> 16);
	return effect;
}

static enum call_type a32_call_before(const uint8_t code[8])
{
	return a32_call_type(word_at(code + 4));
}

static enum call_type thumb_call_before(const uint8_t code[8])
{
	uint32_t word = rotate_right(word_at(code + 4), 16);

	if ((word & 0xf800c000) == 0xf000c000)
		return CALL_DIRECT;
	return (word & 0xff87) == 0x4780 ? CALL_INDIRECT : CALL_NONE;
}

static enum last_call call_numbered(unsigned int number)
{
	return number == NR_RT_SIGRETURN ? LAST_RT_SIGRETURN :
	       number == NR_SIGRETURN	 ? LAST_SIGRETURN :
	       number == NR_EXIT	 ? LAST_EXIT :
					   LAST_NONE;
}

/* mov r7, #number; svc #0 */
static enum last_call a32_last_call(const uint8_t code[LONGEST_INSTRUCTION])
{
	return word_at(code) >> 8 == 0xe3a070 && word_at(code + 4) == 0xef000000 ?
		       call_numbered(code[0]) :
		       LAST_NONE;
}

/* The same, with movs or mov.w. */
static enum last_call thumb_last_call(const uint8_t code[LONGEST_INSTRUCTION])
{
	if (word_at(code) >> 8 == 0xdf0027)
		return call_numbered(code[0]);
	return (word_at(code) & 0xff00ffff) == 0x0700f04f && word_at(code + 2) >> 16 == 0xdf00 ?
		       call_numbered(code[2]) :
		       LAST_NONE;
}

const struct decoder_ops a32_decoder = { decode_a32, a32_call_before, a32_last_call };
const struct decoder_ops thumb_decoder = { decode_thumb, thumb_call_before, thumb_last_call };
