// SPDX-License-Identifier: GPL-2.0
/* Whether x86 code has just turned interrupts on. Each string is the code before the address. */
#include <endian.h>

#include "arch/x86/sti.h"
#include "base/macros.h"
#include "unit.h"

struct example {
	const char *assembly, *bytes;
	size_t size;
	enum unmasked answer;
};

#define CODE(assembly, bytes, answer)                                 \
	{                                                             \
		assembly, bytes, sizeof(bytes) - 1, UNMASKED_##answer \
	}

static void check(const struct example *example, bool patched)
{
	u8 code[STI_WINDOW + STI_OVERRUN];
	u64 before;

	set_context("%s", example->assembly);
	memset(code, 0x90, sizeof(code));
	memcpy(code + STI_WINDOW - example->size, example->bytes, example->size);
	memcpy(&before, code + STI_WINDOW - sizeof(before), sizeof(before));
	ck_assert_int_eq(patched ? decode_patched_sti(le64toh(before)) : decode_inline_sti(code),
			 example->answer);
}

TEST(a_paravirtual_kernel_unmasks_after_the_nop_that_follows_sti)
{
	static const struct example examples[] = {
		CODE("sti; nopl 0(%rax,%rax)", "\xfb\x0f\x1f\x44\x00\x00", YES),
		CODE("sti; nopw 0(%rax,%rax)", "\xfb\x66\x0f\x1f\x44\x00\x00", YES),
		CODE("sti; data16 xchg %ax,%ax", "\xfb\x66\x66\x90", YES),
		CODE("push %rdi; popf", "\x57\x9d", YES),
		CODE("sti; hlt", "\xfb\xf4", MAYBE),
		CODE("mov %rdi,%rbx; nop", "\x48\x89\xfb\x90", MAYBE),
		CODE("cli; nopl 0(%rax,%rax)", "\xfa\x0f\x1f\x44\x00\x00", NO),
		CODE("sti, which has not taken effect yet", "\xfb", NO),
		CODE("sti, eight bytes back", "\xfb\x0f\x1f\x44\x00\x00\x48\x89\xc7", NO),
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		check(&examples[i], true);
}

TEST(another_kernel_unmasks_one_instruction_of_any_length_after_sti)
{
	static const struct example examples[] = {
		CODE("sti; pop %rbx", "\xfb\x5b", YES),
		CODE("sti; pop %r12", "\xfb\x41\x5c", YES),
		CODE("sti; mov $1,%edi", "\xfb\xbf\x01\x00\x00\x00", YES),
		CODE("sti; mov 8(%rsp),%rax", "\xfb\x48\x8b\x44\x24\x08", YES),
		CODE("sti; decl %gs:16(%rip)", "\xfb\x65\xff\x0d\x10\x00\x00\x00", YES),
		CODE("sti; mov %gs:64,%rax", "\xfb\x65\x48\x8b\x04\x25\x40\x00\x00\x00", YES),
		CODE("sti; shr $6,%rbx", "\xfb\x48\xc1\xeb\x06", YES),
		CODE("sti; movabs $1,%rax", "\xfb\x48\xb8\x01\x00\x00\x00\x00\x00\x00\x00", YES),
		CODE("sti; shr $6,%ebx", "\xfb\xc1\xeb\x06", MAYBE),
		CODE("je .+3; sti; push 20(%rbp)", "\x74\x01\xfb\xff\x75\x14", YES),
		CODE("mov $0xffffffffc1fb4520,%rdi; xor %eax,%eax",
		     "\x48\xc7\xc7\x20\x45\xfb\xc1\x31\xc0", MAYBE),
		CODE("sar $3,%ebx; pop %rbp", "\xc1\xfb\x03\x5d", NO),
		CODE("mov -0x410(%rbp),%rax", "\x48\x8b\x85\xf0\xfb\xff\xff", NO),
		CODE("jne .-0x40a", "\x0f\x85\xf0\xfb\xff\xff", NO),
		CODE("sti; add $8,%rsp", "\xfb\x48\x83\xc4\x08", YES),
		CODE("sti; movl $0,4(%rbx)", "\xfb\xc7\x43\x04\x00\x00\x00\x00", YES),
		CODE("jg .+256; sti; testb $32,47(%r13)", "\x00\xfb\x41\xf6\x45\x2f\x20", YES),
		CODE("jg .+256; sti; testl $256,(%rbx)", "\x00\xfb\xf7\x03\x00\x01\x00\x00", YES),
		CODE("je .+3; sti; movzbl 8(%rbx),%eax", "\x74\x01\xfb\x0f\xb6\x43\x08", YES),
		CODE("sti; add $256,%rsp", "\xfb\x48\x81\xc4\x00\x01\x00\x00", MAYBE),
		CODE("movzbl -5(%rbx),%edi; movzbl %al,%eax", "\x0f\xb6\x7b\xfb\x0f\xb6\xc0",
		     MAYBE),
		CODE("sti; not %al; pop %rbx", "\xfb\xf6\xd0\x5b", NO),
		CODE("je .+3; sti; pop %rbx", "\x74\x01\xfb\x5b", YES),
		CODE("call, whose callee may end in sti; ret", "\xe8\x10\x00\x00\x00", MAYBE),
		CODE("sti; pop %rbx; pop %rbp", "\xfb\x5b\x5d", NO),
		CODE("mov %rdi,%rbx; pop %rbp", "\x48\x89\xfb\x5d", NO),
		CODE("movzbl %bl,%edi; pop %rbp", "\x0f\xb6\xfb\x5d", NO),
		CODE("add %edi,%ebx; pop %rbp", "\x01\xfb\x5d", NO),
		CODE("cmp $0x5b,%ebx", "\x83\xfb\x5b", NO),
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		check(&examples[i], false);
}

TEST(a_jump_after_sti_leads_to_one_address)
{
	static const u8 code[32] = "\x90\x90\x90\xfb\xeb\xf0" /* sti; jmp .-14 */
				   "\xfb\xe9\x00\xff\xff\xff" /* sti; jmp .-251 */
				   "\x48\x89\xfb\xeb\xe0"; /* mov %rdi,%rbx; jmp .-30 */

	for (long distance = 0; distance < 1024; distance++) {
		set_context("%ld bytes back", distance);
		ck_assert_int_eq(has_sti_and_jump(code + 2, 16, distance),
				 distance == 12 || distance == 246);
	}
}

TEST(a_jump_after_sti_is_found_though_what_precedes_looks_like_an_opcode)
{
	static const struct example examples[] = {
		CODE("addl $1,0x190(%rcx)", "\x83\x81\x90\x01\x00\x00\x01", YES),
		CODE("mov %rcx,0x30(%rax)", "\x48\x89\x48\x30", YES),
		CODE("ud2", "\x0f\x0b", YES),
		CODE("je .+0x3b", "\x74\x39", YES),
		CODE("the start of add %rdi,%rbx", "\x48\x01", NO),
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		u8 code[32] = { [8] = X86_STI, X86_SHORT_JMP, (u8)-23 };

		set_context("%s", examples[i].assembly);
		memcpy(code + 8 - examples[i].size, examples[i].bytes, examples[i].size);
		ck_assert_int_eq(has_sti_and_jump(code + 2, 16, 14),
				 examples[i].answer == UNMASKED_YES);
	}
}
