// SPDX-License-Identifier: GPL-2.0
/* Rules that are derived from code agree with the compiler's tables, throughout a large file. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "unit.h"
#include "unwind/derive.h"
#include "unwind/table.h"
#include "unwind/cfi.h"

struct text {
	const struct decoder_ops *decoder;
	const uint8_t *bytes;
	uint64_t offset, size;
};

static struct effect effect_at(void *context, uint64_t offset)
{
	const struct text *text = context;
	uint64_t at = offset - text->offset;

	return at < text->size - LONGEST_INSTRUCTION ?
		       text->decoder->decode(text->bytes + at, LONGEST_INSTRUCTION) :
		       (struct effect){};
}

TEST(derived_rules_agree_with_the_c_librarys_tables)
{
	unsigned int tried = 0, derived = 0, wrong = 0, seen = 0;
	const struct binary_section *section;
	const struct machine *machine;
	struct unwind_table *table;
	struct intern pool = {};
	struct binary file;
	struct text text;
	Dl_info library;

	if (sizeof(long) != 8)
		skip("a 32-bit C library has no such tables");
	ck_assert(dladdr(stdout, &library) && binary_open(&file, library.dli_fname));
	machine = machine_of(file.header.e_machine);
	if (!machine)
		skip("this machine's code is not decoded");
	section = binary_section(&file, ".text");
	text = (struct text){ machine->number == EM_X86_64 ? &x86_decoder : &arm64_decoder,
			      section_data(section)->d_buf, section->header.sh_offset,
			      section->header.sh_size };
	if (!effect_at(&text, text.offset).size)
		skip("this build has no capstone");
	table = unwind_table_open(&file, &pool);
	for (uint64_t at = text.offset; at < text.offset + text.size;
	     at += effect_at(&text, at).size ?: 1) {
		const struct frame_rule *known;
		struct frame_rule rule = {};

		if (seen++ % 101 || text.bytes[at - text.offset] == 0x90 ||
		    text.bytes[at - text.offset] == 0x66 ||
		    !memcmp(text.bytes + (at - text.offset), "\x0f\x1f", 2))
			continue; /* padding is never run */
		known = unwind_table_rule(table, -1, at, false);
		if (known->type != RULE_TABLE || known->cfa.expression)
			continue;
		tried++;
		if (!derive_rule(&rule, machine, at, false, effect_at, &text))
			continue;
		derived++;
		wrong += rule.cfa.base == known->cfa.base && rule.cfa.offset != known->cfa.offset;
	}
	set_context("%u tried, %u derived, %u wrong", tried, derived, wrong);
	ck_assert_uint_gt(tried, 1000);
	ck_assert_uint_gt(derived, tried * 8 / 10);
	ck_assert_uint_lt(wrong, derived / 200);
	printf("figure: of %u instructions, %u got a rule, %u of them a wrong one\n", tried,
	       derived, wrong);
	unwind_table_close(table);
	intern_free(&pool);
}

struct verdicts {
	unsigned int tried, found, wrong;
};

/* Where the word is, from the register that the CFA is found by. */
static int32_t place_of(const struct frame_rule *rule, const struct recipe *recipe)
{
	return recipe->offset + (recipe->base == BASE_CFA ? rule->cfa.offset : 0);
}

static void judge(struct verdicts *verdicts, const struct frame_rule *rule,
		  const struct frame_rule *known)
{
	const struct recipe *link = &rule->return_address, *known_link = &known->return_address;

	verdicts->tried++;
	verdicts->found += rule->type != RULE_MISSING;
	if (rule->type == RULE_MISSING || rule->cfa.base != known->cfa.base)
		return;
	verdicts->wrong += rule->cfa.offset != known->cfa.offset ||
			   (link->load && known_link->load &&
			    place_of(rule, link) != place_of(known, known_link));
}

static void report(const struct verdicts *verdicts, const char *what)
{
	set_context("%s: %u tried, %u found, %u wrong", what, verdicts->tried, verdicts->found,
		    verdicts->wrong);
	ck_assert_uint_gt(verdicts->tried, 1000);
	ck_assert_uint_gt(verdicts->found, verdicts->tried * 95 / 100);
	ck_assert_uint_lt(verdicts->wrong, verdicts->found / 200);
	printf("figure: of %u %s, %u got a rule, %u of them a wrong one\n", verdicts->tried, what,
	       verdicts->found, verdicts->wrong);
}

/* The compiler writes .debug_frame, which holds at each instruction, and kprof does not read. */
TEST(rules_for_32_bit_arm_agree_with_the_debug_frames)
{
	const char *path = getenv("KPROF_ARM_PROGRAM");
	struct verdicts leaves = {}, callers = {};
	const struct binary_section *section;
	struct binary file, second;
	struct unwind_table *table;
	struct intern pool = {};
	Elf_Data *symbols;
	GElf_Sym symbol;
	Dwarf *dwarf;
	int fd;

	if (!path)
		skip("KPROF_ARM_PROGRAM names no program; make check builds one");
	ck_assert(binary_open(&file, path) && binary_open(&second, path));
	table = unwind_table_open(&second, &pool);
	fd = open(path, O_RDONLY);
	dwarf = dwarf_begin_elf(file.elf, DWARF_C_READ, NULL);
	section = binary_section(&file, ".text");
	symbols = section_data(binary_section(&file, ".symtab"));
	for (int i = 1; gelf_getsym(symbols, i, &symbol); i++) {
		uint64_t shift = section->header.sh_addr - section->header.sh_offset,
			 thumb = symbol.st_value & 1;
		struct text text = { thumb ? &thumb_decoder : &a32_decoder,
				     section_data(section)->d_buf, section->header.sh_addr + thumb,
				     section->header.sh_size };
		struct effect effect = { .flow = FLOW_NEXT };

		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
			continue;

		/* Up to the first place that constants may follow. */
		for (uint64_t at = symbol.st_value;
		     at < symbol.st_value + symbol.st_size &&
		     (effect.flow == FLOW_NEXT || effect.flow == FLOW_BRANCH ||
		      effect.flow == FLOW_CALL);
		     at += effect.size) {
			struct frame_rule known = {};

			effect = effect_at(&text, at);
			if (!cfi_rule(&known, dwarf_getcfi(dwarf), at - thumb, machine_of(EM_ARM),
				      &pool))
				break;
			judge(&leaves, unwind_table_rule(table, fd, at - shift, false), &known);
			if (effect.flow == FLOW_CALL)
				judge(&callers,
				      unwind_table_rule(table, fd, at - shift + effect.size - 2,
							true),
				      &known);
		}
	}
	report(&leaves, "instructions");
	report(&callers, "calls");
	close(fd);
	dwarf_end(dwarf);
	binary_close(&file);
	unwind_table_close(table);
	intern_free(&pool);
}
