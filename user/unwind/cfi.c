// SPDX-License-Identifier: GPL-2.0
/* libdw runs the tables, and gives each register as an expression. Nearly all are sums. */
#include "unwind/cfi.h"

#include <dwarf.h>
#include <stdlib.h>

#define MOST_OPERATIONS 32

struct row {
	Dwarf_Frame *frame;
	const struct machine *machine;
	struct intern *pool;
};

static bool is_small(Dwarf_Word number)
{
	return (int64_t)number == (int32_t)number;
}

static bool read_sum(struct recipe *recipe, const Dwarf_Op *ops, size_t count)
{
	if (count == 1 && (ops->atom == DW_OP_bregx || ops->atom == DW_OP_regx) &&
	    ops->number < NR_REGISTERS && (ops->atom == DW_OP_regx || is_small(ops->number2))) {
		recipe->base = ops->number;
		recipe->offset = ops->atom == DW_OP_bregx ? ops->number2 : 0;
		recipe->load &= ops->atom == DW_OP_bregx;
		return true;
	}
	if (ops->atom != DW_OP_call_frame_cfa || count > 2 ||
	    (count == 2 && (ops[1].atom != DW_OP_plus_uconst || !is_small(ops[1].number))))
		return false;
	recipe->base = BASE_CFA;
	recipe->offset = count == 2 ? ops[1].number : 0;
	return true;
}

static bool read_recipe(struct recipe *recipe, const struct row *row, const Dwarf_Op *ops,
			size_t count)
{
	struct operation copy[MOST_OPERATIONS + 1] = {};
	uint32_t index;

	if (count && ops[count - 1].atom == DW_OP_stack_value) {
		recipe->load = false;
		count--;
	}
	if (!count || count > MOST_OPERATIONS)
		return false;
	if (read_sum(recipe, ops, count))
		return true;
	for (size_t i = 0; i < count; i++)
		copy[i] = (struct operation){ ops[i].atom, ops[i].number, ops[i].number2 };
	index = intern_bytes(row->pool, copy, (count + 1) * sizeof(*copy));
	recipe->expression = row->pool->keys.items[index].bytes;
	return true;
}

/* libdw calls a register that the tables leave out undefined, but the ABI says that it is kept. */
static void read_saved(struct frame_rule *rule, const struct row *row, unsigned int number)
{
	struct recipe recipe = { .load = true, .target = number };
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(row->frame, number, room, &ops, &count))
		return;
	if (!count)
		rule->kept |= REGISTER_BIT(number);
	else if (read_recipe(&recipe, row, ops, count))
		rule_save(rule, row->machine, recipe);
}

/*
 * A frame lies below its CFA. On arm64, glibc 2.36 leaves out of _dl_runtime_resolve()'s
 * table the two words that the PLT has pushed, of which the return address is the upper.
 */
static void include_return_address(struct frame_rule *rule)
{
	const struct recipe *link = &rule->return_address;

	if (rule->type != RULE_TABLE || link->expression || link->base != BASE_CFA ||
	    link->offset != 8 || rule->cfa.load ||
	    __builtin_add_overflow(rule->cfa.offset, 16, &rule->cfa.offset))
		return;
	rule->return_address.offset = -8;
	for (struct recipe *saved = rule->saved; saved < rule->saved + rule->count; saved++)
		if (saved->base == BASE_CFA && !saved->expression)
			saved->offset = (uint32_t)saved->offset - 16;
}

static bool read_row(struct frame_rule *rule, const struct row *row)
{
	bool is_signal;
	int column = dwarf_frame_info(row->frame, NULL, NULL, &is_signal);
	Dwarf_Op room[3], *ops;
	size_t count;

	if (column < 0 || dwarf_frame_register(row->frame, column, room, &ops, &count))
		return false;
	if (!count && ops) {
		rule->type = RULE_ROOT;
		return true;
	}
	rule->type = is_signal ? RULE_SIGNAL : RULE_TABLE;
	rule->return_address.load = count;
	if (!count && column < NR_REGISTERS)
		rule->return_address.base = column;
	else if (!read_recipe(&rule->return_address, row, ops, count))
		return false;
	if (dwarf_frame_cfa(row->frame, &ops, &count) || !read_recipe(&rule->cfa, row, ops, count))
		return false;
	for (uint64_t left = row->machine->callee_saved; left; left &= left - 1)
		read_saved(rule, row, __builtin_ctzll(left));
	include_return_address(rule);
	return true;
}

bool cfi_rule(struct frame_rule *rule, Dwarf_CFI *cfi, uint64_t address,
	      const struct machine *machine, struct intern *pool)
{
	struct row row = { .machine = machine, .pool = pool };
	bool found;

	if (dwarf_cfi_addrframe(cfi, address, &row.frame))
		return false;
	found = read_row(rule, &row);
	free(row.frame);
	return found;
}
