// SPDX-License-Identifier: GPL-2.0
/* What the ABIs of x86 and ARM say of registers and signal frames. */
#include "unwind/rule.h"

#include <elf.h>
#include <stddef.h>
#include <dwarf.h>

#include "base/macros.h"

const struct machine *machine_of(uint16_t number)
{
	static const struct machine machines[] = {
		{ EM_386, 4, 4, 5, NR_REGISTERS, 0, REGISTER_BIT(3) | 0xe0 },
		{ EM_X86_64, 8, 7, 6, NR_REGISTERS, 0, REGISTER_BIT(3) | REGISTER_BIT(6) | 0xf000 },
		{ EM_AARCH64, 8, 31, 29, 30, 0, REGISTER_BIT(30) - REGISTER_BIT(19) },
		{ EM_ARM, 4, 13, 7, 14, 1, REGISTER_BIT(12) - REGISTER_BIT(4) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (machines[i].number == number)
			return &machines[i];
	return NULL;
}

void rule_save(struct frame_rule *rule, const struct machine *machine, struct recipe recipe)
{
	rule->saved[rule->count++] = recipe;
	if (recipe.target != machine->fp)
		return;
	rule->saved[rule->count - 1] = rule->saved[0];
	rule->saved[0] = recipe;
	rule->saves_fp = true;
}

const struct frame_rule *rule_keep(struct intern *pool, const struct frame_rule *rule)
{
	uint32_t index = intern_bytes(pool, rule,
				      offsetof(struct frame_rule, saved) +
					      rule->count * sizeof(*rule->saved));

	return pool->keys.items[index].bytes;
}

const struct frame_rule *rule_of_type(enum frame_type type)
{
	static const struct frame_rule rules[] = {
		{ .type = RULE_TABLE },
		{ .type = RULE_SIGNAL },
		{ .type = RULE_ROOT },
		{ .type = RULE_DERIVED },
		{ .type = RULE_GO, .chain = CHAIN_FRAME },
		{ .type = RULE_GENERATED, .chain = CHAIN_FRAME },
		{ .type = RULE_MISSING },
	};

	return &rules[type];
}

#define SIGINFO_BYTES 128
#define ARM_FIRST_REGISTER 32 /* in a ucontext_t */

/* pc, plus 1 if cpsr, which follows it, has its Thumb bit. */
#define ARM_INTERRUPTED_PC(at)                                                                   \
	{                                                                                        \
		{ DW_OP_breg13, (at), 0 }, { DW_OP_deref, 0, 0 }, { DW_OP_breg13, (at) + 4, 0 }, \
			{ DW_OP_deref, 0, 0 }, { DW_OP_constu, 0x20, 0 }, { DW_OP_and, 0, 0 },   \
			{ DW_OP_lit1, 0, 0 }, { DW_OP_ge, 0, 0 },                                \
		{                                                                                \
			DW_OP_plus, 0, 0                                                         \
		}                                                                                \
	}

static void rule_for_arm_signal(struct frame_rule *rule, const struct machine *machine, bool is_rt)
{
	static const struct operation pc[][10] = {
		ARM_INTERRUPTED_PC(ARM_FIRST_REGISTER + 4 * 15),
		ARM_INTERRUPTED_PC(SIGINFO_BYTES + ARM_FIRST_REGISTER + 4 * 15),
	};

	rule->return_address.expression = pc[is_rt];
	for (unsigned int i = 0; i < 15; i++) {
		struct recipe recipe = { NULL, is_rt * SIGINFO_BYTES + ARM_FIRST_REGISTER + 4 * i,
					 machine->sp, true, i };

		if (i == machine->sp)
			rule->cfa = recipe;
		else
			rule_save(rule, machine, recipe);
	}
}

/* The stack pointer is at a ucontext_t on x86-64, and at a siginfo_t and then that on ARM. */
void rule_for_signal(struct frame_rule *rule, const struct machine *machine, bool is_rt)
{
	static const uint8_t x86_slots[] = { 13, 12, 14, 11, 9, 8, 10, 15, 0,
					     1,	 2,  3,	 4,  5, 6, 7,  16 };
	bool x86 = machine->number == EM_X86_64;
	unsigned int count = x86 ? ARRAY_SIZE(x86_slots) - 1 : NR_REGISTERS;

	rule->type = RULE_SIGNAL;
	if (machine->number == EM_ARM) {
		rule_for_arm_signal(rule, machine, is_rt);
		return;
	}
	for (unsigned int i = 0; i <= count; i++) {
		struct recipe recipe = { NULL,
					 x86 ? 40 + 8 * x86_slots[i] :
					       SIGINFO_BYTES + 184 + 8 * (int)i,
					 machine->sp, true, i };

		if (i == count)
			rule->return_address = recipe;
		else if (i == machine->sp)
			rule->cfa = recipe;
		else
			rule_save(rule, machine, recipe);
	}
}

static bool has_frame(const struct frame_rule *rule, const struct machine *machine)
{
	const struct recipe *fp = rule->saved, *link = &rule->return_address;

	if (rule->type == RULE_SIGNAL || !rule->saves_fp)
		return false;
	if (machine->link != NR_REGISTERS)
		return link->load && link->base == fp->base && link->offset == fp->offset + 8;

	/* A function that realigns its stack finds its CFA through the frame pointer. */
	return rule->cfa.expression ?
		       fp->expression != NULL :
		       rule->cfa.base == machine->fp && rule->cfa.offset == 2 * machine->word_size;
}

static enum chain chain_of(const struct frame_rule *rule, const struct machine *machine)
{
	const struct recipe *cfa = &rule->cfa, *link = &rule->return_address;

	if (has_frame(rule, machine))
		return CHAIN_FRAME;
	if (rule->type == RULE_SIGNAL || link->expression)
		return CHAIN_NONE;
	if (machine->link != NR_REGISTERS)
		return !link->load && link->base == machine->link && !rule->saves_fp ? CHAIN_LINK :
										       CHAIN_NONE;
	return !cfa->expression && cfa->base == machine->sp && cfa->offset == machine->word_size ?
		       CHAIN_LINK :
		       CHAIN_NONE;
}

/* How far below the CFA the word is, or 0 if it is not found that way. */
static uint16_t bytes_below(const struct recipe *recipe)
{
	return !recipe->expression && recipe->load && recipe->base == BASE_CFA &&
			       recipe->offset <= -8 && recipe->offset >= -UINT16_MAX ?
		       -recipe->offset :
		       0;
}

void rule_summarise(struct frame_rule *rule, const struct machine *machine)
{
	uint16_t link = bytes_below(&rule->return_address);
	uint16_t fp = rule->saves_fp ? bytes_below(rule->saved) :
				       !!(rule->kept & REGISTER_BIT(machine->fp));

	if (machine->number == EM_ARM)
		return;
	rule->chain = chain_of(rule, machine);
	rule->plain_from_fp = rule->cfa.base == machine->fp;
	if (rule->type == RULE_TABLE && link && fp && !rule->cfa.expression && !rule->cfa.load &&
	    (rule->plain_from_fp || rule->cfa.base == machine->sp))
		rule->plain_bytes = MAX(link, fp);
}
