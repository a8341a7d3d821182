// SPDX-License-Identifier: GPL-2.0
/* Decodes a function with Capstone, and puts names in place of the addresses that it branches to. */
#include "symbols/disassemble.h"

#ifdef HAVE_CAPSTONE

#define CAPSTONE_AARCH64_COMPAT_HEADER /* Capstone 6 has the ARM64 names only with this */
#include <capstone.h>
#include <stdio.h>

#include "base/alloc.h"
#include "symbols/code.h"
#include "symbols/relocations.h"
#include "symbols/x86_length.h"

#define ARM64_SIZE 4

struct decoder {
	struct code code;
	csh handle;
	cs_insn *insn;
};

static bool x86_branch(const struct decoder *decoder, uint64_t *target)
{
	const cs_x86 *x86 = &decoder->insn->detail->x86;

	*target = x86->operands[0].imm;
	return x86->op_count == 1 && x86->operands[0].type == X86_OP_IMM &&
	       (cs_insn_group(decoder->handle, decoder->insn, CS_GRP_JUMP) ||
		cs_insn_group(decoder->handle, decoder->insn, CS_GRP_CALL) ||
		cs_insn_group(decoder->handle, decoder->insn, CS_GRP_BRANCH_RELATIVE));
}

static bool arm64_branch(const cs_insn *insn, uint64_t *target)
{
	const cs_arm64 *arm64 = &insn->detail->arm64;

	switch (insn->id) {
	case ARM64_INS_B:
	case ARM64_INS_BL:
	case ARM64_INS_CBZ:
	case ARM64_INS_CBNZ:
	case ARM64_INS_TBZ:
	case ARM64_INS_TBNZ:
		*target = arm64->operands[arm64->op_count - 1].imm;
		return true;
	}
	return false;
}

static char *describe(struct decoder *decoder, uint64_t *unnamed)
{
	const cs_insn *insn = decoder->insn;
	struct code *code = &decoder->code;
	const char *last = strrchr(insn->op_str, ' ');
	uint64_t target = 0;
	bool branch = code->machine == EM_X86_64 ? x86_branch(decoder, &target) :
						   arm64_branch(insn, &target);
	char *name = relocation_target(&code->module, code->section, insn->address, insn->size);
	char *text = xasprintf(*insn->op_str ? "%-7s " : "%s", insn->mnemonic);

	if (branch && !name)
		name = code_name(code, target);
	*unnamed = branch && !name ? target : 0;
	if (branch && name)
		append(&text, "%.*s<%s>", last ? (int)(last + 1 - insn->op_str) : 0, insn->op_str,
		       name);
	else if (name)
		append(&text, "%s  <%s>", insn->op_str, name);
	else
		append(&text, "%s", insn->op_str);
	free(name);
	return text;
}

static char *describe_bytes(const uint8_t *bytes, size_t size)
{
	char *text = xstrdup(".byte   ");

	for (size_t i = 0; i < size; i++)
		append(&text, "%s0x%02x", i ? "," : "", bytes[i]);
	return text;
}

static struct instruction decode(struct decoder *decoder, size_t offset)
{
	const struct code *code = &decoder->code;
	struct instruction result = { .address = code->function->start + offset };
	const uint8_t *bytes = code->bytes + offset, *next = bytes;
	uint64_t address = code->linked + offset;
	size_t left = code->size - offset;
	size_t size = code->machine == EM_X86_64 ? x86_extension_length(bytes, left) :
						   MIN(left, ARM64_SIZE);
	char *text;

	/* A length that differs means that Capstone took it for another instruction. */
	if (cs_disasm_iter(decoder->handle, &next, &left, &address, decoder->insn) &&
	    (!size || size == decoder->insn->size)) {
		result.size = decoder->insn->size;
		text = describe(decoder, &result.target);
	} else {
		result.size = size ?: 1;
		text = describe_bytes(bytes, result.size);
	}
	if (snprintf(result.text, sizeof(result.text), "%s", text) >= (int)sizeof(result.text))
		strcpy(result.text + sizeof(result.text) - sizeof("..."), "...");
	free(text);
	return result;
}

static struct error *decode_all(struct decoder *decoder, instruction_list *out)
{
	bool x86 = decoder->code.machine == EM_X86_64;
	cs_err failure = cs_open(x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, x86 ? CS_MODE_64 : CS_MODE_ARM,
				 &decoder->handle);

	if (failure)
		return error_new("Capstone cannot decode %s: %s; install a full build of it",
				 x86 ? "x86-64" : "arm64", cs_strerror(failure));
	if (x86)
		cs_option(decoder->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
	decoder->insn = cs_malloc(decoder->handle);
	if (!decoder->insn)
		out_of_memory();
	for (size_t offset = 0; offset < decoder->code.size;) {
		struct instruction instruction = decode(decoder, offset);

		vec_push(out, instruction);
		offset += instruction.size;
	}
	cs_free(decoder->insn, 1);
	cs_close(&decoder->handle);
	return NULL;
}

struct error *disassembler_check(void)
{
	return NULL;
}

struct error *disassemble_function(const struct profile *profile, uint32_t function,
				   const char *map, const struct debug_search *search,
				   instruction_list *out)
{
	struct decoder decoder = {};
	struct error *err;

	*out = (instruction_list){};
	err = code_open(&decoder.code, profile, function, map, search) ?: decode_all(&decoder, out);
	code_close(&decoder.code);
	return err;
}

#else

struct error *disassembler_check(void)
{
	return error_new(
		"this kprof was built without Capstone, so it cannot disassemble; install libcapstone-dev or capstone-devel, and build it again");
}

struct error *disassemble_function(const struct profile *profile UNUSED, uint32_t function UNUSED,
				   const char *map UNUSED, const struct debug_search *search UNUSED,
				   instruction_list *out)
{
	*out = (instruction_list){};
	return disassembler_check();
}

#endif
