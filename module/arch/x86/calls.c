// SPDX-License-Identifier: GPL-2.0
/* Reads the kernel's call instructions, to tell which function a return address came back from. */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/pgtable.h>
#include <linux/uaccess.h>
#include <asm/e820/types.h>

#include "arch/arch.h"
#include "arch/x86/calls.h"

#define SIZE_BITS 7
#define LONGEST_FUNCTION SZ_16K
#define RETPOLINE_ALIGNMENT 32

/* An NMI may come between the two stores, so the tag is in both. A mix then reads as too long. */
struct known_size {
	u32 tag, size_xor_tag;
};

static DEFINE_PER_CPU(struct known_size[1 << SIZE_BITS], kprof_sizes);

u32 x86_text_epoch;

/* On i386, modules lie among the mappings of devices. */
bool x86_could_be_text(unsigned long address)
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

/* 0 if no function starts there. */
static noinline u32 look_up_size(unsigned long start)
{
	static const char entry[] = "+0x0/";
	char name[KSYM_SYMBOL_LEN];
	const char *place;

	sprint_symbol(name, start);
	place = strstr(name, entry);
	return place ? simple_strtoul(place + strlen(entry), NULL, 16) : 0;
}

/* A look-up is slow, so the last answers are kept. */
bool x86_is_in_function(unsigned long address, unsigned long start)
{
	struct known_size *slot = this_cpu_ptr(&kprof_sizes[hash_long(start, SIZE_BITS)]);
	u32 tag = hash_32(start, 32) + READ_ONCE(x86_text_epoch);
	u32 size = READ_ONCE(slot->size_xor_tag) ^ tag;

	if (start == CALLEE_INDIRECT || address - start >= LONGEST_FUNCTION)
		return false;
	if (READ_ONCE(slot->tag) != tag || size > LONGEST_FUNCTION) {
		size = min_t(u32, look_up_size(start), LONGEST_FUNCTION);
		WRITE_ONCE(slot->tag, tag);
		WRITE_ONCE(slot->size_xor_tag, size ^ tag);
	}
	return address - start < size;
}

/* A thunk or a trampoline starts with a jump, a fence, a call into itself or call depth tracking. */
static bool is_thunk(const u8 code[4])
{
	return code[0] == X86_JMP || code[code[0] == 0x41] == 0xff ||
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
	if (!x86_could_be_text(callee) ||
	    copy_from_kernel_nofault(code, (void *)callee, sizeof(code)) || is_thunk(code))
		return CALLEE_INDIRECT;
	return callee;
}

/*
 * With no frame, the return address is on top of the stack, or under a frame pointer that has just
 * been pushed. With one, a word there that also comes from a call of this function is stale.
 */
unsigned long x86_unlinked_return(struct pt_regs *regs, unsigned long first_in_chain)
{
	unsigned long top[2], address, callee;

	if (copy_from_kernel_nofault(top, (void *)regs->sp, sizeof(top)))
		return 0;
	address = top[top[0] == regs->bp];
	if (address == first_in_chain || !x86_could_be_text(address))
		return 0;
	callee = arch_callee(address);
	return callee != arch_callee(first_in_chain) && x86_is_in_function(regs->ip, callee) ?
		       address :
		       0;
}

/* A return probe, or the graph tracer, may have put its trampoline there. No call precedes that. */
static bool is_return_address(unsigned long address)
{
	u8 opcode;

	return x86_could_be_text(address) &&
	       !get_kernel_nofault(opcode, (u8 *)address - CALL_LENGTH) && opcode == X86_CALL;
}

unsigned long x86_return_at_entry(struct pt_regs *regs)
{
	unsigned long address = READ_ONCE_NOCHECK(*(unsigned long *)regs->sp);

	return is_return_address(address) ? address : 0;
}

/* Where retpolines are in use, a thunk starts with a call into itself, which pushes one more word. */
bool x86_leave_retpoline(struct pt_regs *regs)
{
	unsigned long start = ALIGN_DOWN(regs->ip, RETPOLINE_ALIGNMENT), address;

	if (regs->ip != start && *(const u8 *)start == X86_CALL)
		regs->sp += sizeof(long);
	if (get_kernel_nofault(address, (unsigned long *)regs->sp) || !is_return_address(address))
		return false;
	regs->ip = address - 1;
	regs->sp += sizeof(long);
	return true;
}
