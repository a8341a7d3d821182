// SPDX-License-Identifier: GPL-2.0
/* Whether interrupted arm64 code has its caller in the link register. */
#include "arch/arm64/link.h"
#include "base/macros.h"
#include "unit.h"

static const struct {
	u32 instruction;
	bool linked;
} code[] = {
	{ 0xb4000120, true }, /* cbz x0, 9: the frame record is set up late */
	{ 0xd503233f, true }, /* paciasp */
	{ 0xa9be7bfd, true }, /* stp x29, x30, [sp, #-32]! */
	{ 0x910003fd, true }, /* mov x29, sp */
	{ 0x94000006, false }, /* bl 10 */
	{ 0x14000008, false }, /* b 13 */
	{ 0xa8c27bfd, false }, /* 6: ldp x29, x30, [sp], #32 */
	{ 0xd50323bf, true }, /* autiasp */
	{ 0x17fffff8, true }, /* b 0: a tail call */
	{ 0xd65f03c0, true }, /* 9: ret */
	{ 0xf1000442, true }, /* 10: subs x2, x2, #1, in a leaf */
	{ 0x54ffffe1, true }, /* b.ne 10 */
	{ 0xd65f0bff, true }, /* retaa */
	{ 0x17fffff9, false }, /* 13: b 6 */
	{ 0xd61f0000, false }, /* br x0 */
	{ 0xd4210000, false }, /* brk #0x800 */
	{ 0xf84107fd, false }, /* ldr x29, [sp], #16 */
	{ 0xf85f8e5e, false }, /* ldr x30, [x18, #-8]! */
	{ 0xd65f03c0, true }, /* ret */
	{ 0x14000000, false }, /* b . */
	{ 0xd503201f, false }, /* nop, before text that cannot be read */
};

static u32 read_code(void *context UNUSED, u64 address)
{
	return address / 4 < ARRAY_SIZE(code) ? code[address / 4].instruction : 0;
}

TEST(only_code_that_is_known_to_have_no_frame_record_uses_the_link_register)
{
	for (size_t i = 0; i < ARRAY_SIZE(code); i++) {
		set_context("instruction %zu", i);
		ck_assert_int_eq(caller_is_in_link_register(4 * i, read_code, NULL),
				 code[i].linked);
	}
}
