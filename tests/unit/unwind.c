// SPDX-License-Identifier: GPL-2.0
/* Rules that are derived from code agree with the compiler's tables, throughout the C library. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>

#include "unit.h"
#include "unwind/derive.h"
#include "unwind/table.h"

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

	ck_assert(dladdr(stdout, &library) && binary_open(&file, library.dli_fname));
	machine = machine_of(file.header.e_machine);
	if (!machine || machine->word_size != 8)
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
