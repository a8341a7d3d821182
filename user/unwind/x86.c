// SPDX-License-Identifier: GPL-2.0
/* The effects of x86-64 instructions, from Capstone. Without it, none can be decoded. */
#include <string.h>

#include "base/macros.h"
#include "unwind/effect.h"

#ifdef HAVE_CAPSTONE
#include <capstone.h>

#define SP 7
#define FP 6

/* The DWARF number of a general register, or NR_REGISTERS. */
static unsigned int number_of(x86_reg reg)
{
	static const x86_reg names[][2] = {
		{ X86_REG_RAX, X86_REG_EAX },  { X86_REG_RDX, X86_REG_EDX },
		{ X86_REG_RCX, X86_REG_ECX },  { X86_REG_RBX, X86_REG_EBX },
		{ X86_REG_RSI, X86_REG_ESI },  { X86_REG_RDI, X86_REG_EDI },
		{ X86_REG_RBP, X86_REG_EBP },  { X86_REG_RSP, X86_REG_ESP },
		{ X86_REG_R8, X86_REG_R8D },   { X86_REG_R9, X86_REG_R9D },
		{ X86_REG_R10, X86_REG_R10D }, { X86_REG_R11, X86_REG_R11D },
		{ X86_REG_R12, X86_REG_R12D }, { X86_REG_R13, X86_REG_R13D },
		{ X86_REG_R14, X86_REG_R14D }, { X86_REG_R15, X86_REG_R15D },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i][0] == reg || names[i][1] == reg)
			return i;
	return NR_REGISTERS;
}

static unsigned int whole_register(const cs_x86_op *operand)
{
	return operand->type == X86_OP_REG && operand->size == 8 ? number_of(operand->reg) :
								   NR_REGISTERS;
}

/* The register of an operand such as 8(%rsp), or NR_REGISTERS. */
static unsigned int base_register(const cs_x86_op *operand)
{
	return operand->type == X86_OP_MEM && !operand->mem.index && !operand->mem.segment ?
		       number_of(operand->mem.base) :
		       NR_REGISTERS;
}

static bool add_transfer(struct effect *effect, const cs_insn *insn)
{
	const cs_x86_op *to = insn->detail->x86.operands, *from = to + 1;
	unsigned int target = whole_register(to), source = whole_register(from);
	bool is_move = insn->id == X86_INS_MOV;

	if (is_move && source != NR_REGISTERS && base_register(to) != NR_REGISTERS)
		effect_move(effect, MOVE_STORE, source, base_register(to), to->mem.disp);
	else if (target == NR_REGISTERS)
		return false;
	else if (is_move && source != NR_REGISTERS)
		effect_move(effect, MOVE_SUM, target, source, 0);
	else if ((is_move || insn->id == X86_INS_LEA) && base_register(from) != NR_REGISTERS)
		effect_move(effect, is_move ? MOVE_LOAD : MOVE_SUM, target, base_register(from),
			    from->mem.disp);
	else if (!is_move && from->type == X86_OP_IMM)
		effect_move(effect, MOVE_SUM, target, target,
			    insn->id == X86_INS_SUB ? -from->imm : from->imm);
	return effect->nr_moves;
}

/* Returns false for an instruction that is none of those which make and undo frames. */
static bool add_moves(struct effect *effect, const cs_insn *insn)
{
	unsigned int first = insn->detail->x86.op_count ?
				     whole_register(insn->detail->x86.operands) :
				     NR_REGISTERS;

	switch (insn->id) {
	case X86_INS_PUSH:
	case X86_INS_PUSHFQ:
		if (first != NR_REGISTERS)
			effect_move(effect, MOVE_STORE, first, SP, -8);
		effect_move(effect, MOVE_SUM, SP, SP, -8);
		return true;
	case X86_INS_LEAVE:
		effect_move(effect, MOVE_SUM, SP, FP, 0);
		first = FP;
		/* fall through */
	case X86_INS_POP:
	case X86_INS_POPFQ:
		if (first != NR_REGISTERS)
			effect_move(effect, MOVE_LOAD, first, SP, 0);
		effect_move(effect, MOVE_SUM, SP, SP, 8);
		return true;
	case X86_INS_MOV:
	case X86_INS_LEA:
	case X86_INS_ADD:
	case X86_INS_SUB:
		return add_transfer(effect, insn);
	}
	return false;
}

static enum flow flow_of(csh handle, const cs_insn *insn)
{
	const cs_x86_op *to = insn->detail->x86.operands;

	switch (insn->id) {
	case X86_INS_RET:
		return insn->detail->x86.op_count ? FLOW_STOP : FLOW_RETURN;
	case X86_INS_CALL:
		return FLOW_CALL;
	case X86_INS_JMP:
		if (to->type == X86_OP_IMM)
			return FLOW_JUMP;
		return to->type == X86_OP_MEM && to->mem.base == X86_REG_RIP ? FLOW_RETURN :
									       FLOW_STOP;
	case X86_INS_HLT:
	case X86_INS_INT3:
	case X86_INS_UD2:
	case X86_INS_ENTER:
	case X86_INS_LJMP:
	case X86_INS_RETF:
	case X86_INS_RETFQ:
	case X86_INS_IRETQ:
		return FLOW_STOP;
	}
	return cs_insn_group(handle, insn, CS_GRP_JUMP) ||
			       cs_insn_group(handle, insn, CS_GRP_BRANCH_RELATIVE) ?
		       FLOW_BRANCH :
		       FLOW_NEXT;
}

static struct effect decode(const uint8_t *code, size_t size)
{
	static csh handle;
	static cs_insn *insn;
	struct effect effect = {};
	uint64_t address = 0;

	if (!insn && !cs_open(CS_ARCH_X86, CS_MODE_64, &handle) &&
	    !cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON))
		insn = cs_malloc(handle);
	if (!insn || !cs_disasm_iter(handle, &code, &size, &address, insn))
		return effect;
	effect.size = insn->size;
	effect.flow = flow_of(handle, insn);
	if (effect.flow == FLOW_JUMP || effect.flow == FLOW_BRANCH)
		effect.distance = insn->detail->x86.operands[0].imm;
	if (effect.flow != FLOW_NEXT || add_moves(&effect, insn))
		return effect;
	for (unsigned int i = 0; i < insn->detail->x86.op_count; i++) {
		const cs_x86_op *operand = &insn->detail->x86.operands[i];

		if (operand->type == X86_OP_REG && operand->access & CS_AC_WRITE)
			effect.clobbered |= REGISTER_BIT(number_of(operand->reg));
	}
	return effect;
}
#else
static struct effect decode(const uint8_t *code UNUSED, size_t size UNUSED)
{
	return (struct effect){};
}
#endif

/* The length of "ff /2", a call, from its ModRM and SIB bytes. */
static unsigned int indirect_length(uint8_t modrm, uint8_t sib)
{
	unsigned int mod = modrm >> 6, rm = modrm & 7;

	if (mod == 3)
		return 2;
	if (mod)
		return 2 + (rm == 4) + (mod == 1 ? 1 : 4);
	return 2 + (rm == 4) + (rm == 5 || (rm == 4 && (sib & 7) == 5) ? 4 : 0);
}

static enum call_type call_before(const uint8_t code[8])
{
	for (unsigned int at = 1; at <= 6; at++)
		if (code[at] == 0xff && (code[at + 1] & 0x38) == 0x10 &&
		    indirect_length(code[at + 1], at < 6 ? code[at + 2] : 0) == 8 - at)
			return CALL_INDIRECT;
	return code[3] == 0xe8 ? CALL_DIRECT : CALL_NONE;
}

/* mov $15, %rax or %eax; syscall */
static enum last_call last_call(const uint8_t code[LONGEST_INSTRUCTION])
{
	return !memcmp(code, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9) ||
			       !memcmp(code, "\xb8\x0f\0\0\0\x0f\x05", 7) ?
		       LAST_RT_SIGRETURN :
		       LAST_NONE;
}

const struct decoder_ops x86_decoder = { decode, call_before, last_call };
