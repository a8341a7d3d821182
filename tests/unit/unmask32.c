// SPDX-License-Identifier: GPL-2.0
/* Where 32-bit x86 code decodes differently after an sti. */
#define CONFIG_X86_32

#include "arch/x86/sti.h"
#include "unit.h"

static enum unmasked after(const char *bytes)
{
	u8 code[STI_WINDOW + STI_OVERRUN];

	memset(code, 0x90, sizeof(code));
	memcpy(code + STI_WINDOW - strlen(bytes), bytes, strlen(bytes));
	return decode_inline_sti(code);
}

TEST(a_rex_byte_is_a_whole_instruction)
{
	/* sti; dec %eax; mov %eax,%edx */
	ck_assert_int_eq(after("\xfb\x48"), UNMASKED_YES);
	ck_assert_int_eq(after("\xfb\x48\x89\xc2"), UNMASKED_NO);
}
