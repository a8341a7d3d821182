// SPDX-License-Identifier: GPL-2.0
/* Reads the code before an interrupted address, where that could fault. */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/pgtable.h>
#include <linux/uaccess.h>
#include <asm/e820/types.h>

#include "arch/arch.h"

#define ENTRY_BITS 5

static DEFINE_PER_CPU(unsigned long[1 << ENTRY_BITS], kprof_entries);

/* Any other address could be a device's, which must not be read. On i386, modules lie among those. */
static bool could_be_text(unsigned long address)
{
#ifdef CONFIG_X86_64
	return address >= __START_KERNEL_map + sizeof(u64) && address < MODULES_END;
#else
	unsigned int level;
	const pte_t *entry =
		address >= PAGE_OFFSET + ISA_END_ADDRESS + sizeof(u64) && address < VMALLOC_END ?
			lookup_address(address, &level) :
			NULL;

	return entry && (pte_flags(*entry) & (_PAGE_PRESENT | _PAGE_NX | _PAGE_PCD | _PAGE_PWT)) ==
				_PAGE_PRESENT;
#endif
}

/* The address of the call that has just been made, if that follows an sti; otherwise 0. */
static unsigned long call_after_sti(struct pt_regs *regs)
{
	unsigned long next;
	struct {
		u8 before[3], call;
		s32 distance;
	} __packed code;

	if (get_kernel_nofault(next, (unsigned long *)regs->sp) || !could_be_text(next) ||
	    copy_from_kernel_nofault(&code, (void *)(next - sizeof(code)), sizeof(code)))
		return 0;
	if (!is_sti(code.before + 2) || code.call != X86_CALL || next + code.distance != regs->ip)
		return 0;
	return next - CALL_LENGTH;
}

struct pt_regs *x86_back_to_call(struct pt_regs *regs, struct pt_regs *copy)
{
	unsigned long call = call_after_sti(regs);

	if (!call)
		return regs;
	*copy = *regs;
	copy->ip = call;
	copy->sp += sizeof(long);
	return copy;
}

/* A look-up is slow, so the last answers are kept. Without kallsyms, nothing is known to. */
static bool starts_function(unsigned long address)
{
	unsigned long *known = this_cpu_ptr(&kprof_entries[hash_long(address, ENTRY_BITS)]);
	char name[KSYM_SYMBOL_LEN];

	if (address == CALLEE_INDIRECT)
		return false;
	if (*known != address && sprint_symbol(name, address) && strstr(name, "+0x0/"))
		*known = address;
	return *known == address;
}

/*
 * With no sti of its own before it; x86_back_to_call() leaves one as the last byte. What looks like
 * a call may be the middle of another instruction, and then it leads to no function's start.
 */
bool x86_follows_call(const struct pt_regs *regs)
{
	u8 code[STI_WINDOW + STI_OVERRUN] = {};

	return !copy_from_kernel_nofault(code, (void *)(regs->ip - STI_WINDOW), STI_WINDOW) &&
	       decode_inline_sti(code) == UNMASKED_MAYBE && !is_sti(code + STI_WINDOW - 1) &&
	       starts_function(arch_callee(regs->ip));
}

enum unmasked x86_unmasked_slowly(struct pt_regs *regs)
{
	u8 code[STI_WINDOW + STI_OVERRUN] __aligned(8) = {};
	enum unmasked verdict;

	read_code_before(code, STI_WINDOW, regs->ip);
	verdict = decode_patched_sti(((const u64 *)(code + STI_WINDOW))[-1]);
	if (!HAVE_INLINE_STI)
		return verdict;
	return call_after_sti(regs) ? UNMASKED_YES : max(verdict, decode_inline_sti(code));
}

/* A thunk or a trampoline starts with a jump, a fence, a call into itself or call depth tracking. */
static bool is_thunk(const u8 code[4])
{
	return code[0] == 0xe9 || code[code[0] == 0x41] == 0xff ||
	       (code[0] == 0x0f && code[1] == 0xae) ||
	       (code[0] == X86_CALL && !code[2] && !code[3]) ||
	       (code[0] == 0x65 && code[2] == 0xc1);
}

unsigned long arch_callee(unsigned long return_address)
{
	struct {
		u8 opcode;
		s32 distance;
	} __packed call;
	unsigned long callee;
	u8 code[4];

	if (copy_from_kernel_nofault(&call, (void *)(return_address - sizeof(call)),
				     sizeof(call)) ||
	    call.opcode != X86_CALL)
		return CALLEE_INDIRECT;
	callee = return_address + call.distance;
	if (compat_in_lock_functions(callee))
		return callee;
	if (!could_be_text(callee) ||
	    copy_from_kernel_nofault(code, (void *)callee, sizeof(code)) || is_thunk(code))
		return CALLEE_INDIRECT;
	return callee;
}
