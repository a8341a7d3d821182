// SPDX-License-Identifier: GPL-2.0
/* Follows arm64's frame records, less their pointer-authentication bits. */
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "arch/arm64/link.h"
#include "arch/generic/stacktrace.h"

/* Too few to hold a critical section as well as its end. */
#define HELPER_INSTRUCTIONS 8

/* No exported walker takes another task. */
static bool unwind_sleeper(struct frames *frames, struct task_struct *task)
{
	unsigned long lowest = (unsigned long)task_stack_page(task),
		      end = lowest + THREAD_SIZE - 16;
	unsigned long frame = thread_saved_fp(task), address = thread_saved_pc(task);

	while (address && frames->depth < frames->most) {
		frames->addresses[frames->depth++] = (address | ~(TASK_SIZE_64 - 1)) - 1;
		if (frame < lowest || frame > end || !IS_ALIGNED(frame, 8))
			return !frame;
		lowest = frame + 16;
		address = READ_ONCE_NOCHECK(((unsigned long *)frame)[1]);
		frame = READ_ONCE_NOCHECK(((unsigned long *)frame)[0]);
	}
	return !address;
}

/* An aligned block of text, which so lies in one page. */
struct text_window {
	u64 start;
	__le32 words[16];
};

static __always_inline u32 read_instruction(void *context, u64 address)
{
	struct text_window *window = context;

	if (address - window->start >= sizeof(window->words)) {
		window->start = round_down(address, sizeof(window->words));
		if (copy_from_kernel_nofault(window->words, (void *)window->start,
					     sizeof(window->words)))
			memset(window->words, 0, sizeof(window->words));
	}
	return le32_to_cpu(window->words[(address - window->start) / sizeof(u32)]);
}

/* The return address, if it is only in the link register; else 0. */
static unsigned long linked_return(const struct pt_regs *regs, bool at_entry)
{
	u64 link = regs->regs[30] | ~(TASK_SIZE_64 - 1);
	struct text_window window = {};

	if ((at_entry || caller_is_in_link_register(regs->pc, read_instruction, &window)) &&
	    link >= MODULES_VADDR && link < VMALLOC_END &&
	    is_call(read_instruction(&window, link - 4)))
		return link;
	return 0;
}

unsigned long arch_unmask_returns_to(const struct pt_regs *regs)
{
	unsigned long link = linked_return(regs, false);

	return link && regs->pc - arch_callee(link) < HELPER_INSTRUCTIONS * sizeof(u32) ? link : 0;
}

bool arch_unwind_kernel(struct frames *frames, const struct stack_top *top,
			struct arch_unwind_cache *cache)
{
	unsigned long link = top->regs ? linked_return(top->regs, top->at_entry) : 0;

	/* The kernel's walker goes straight to the first frame record, and would skip this caller. */
	if (link)
		frames->addresses[frames->depth++] = link - 1;
	return top->task == current ? stacktrace_unwind(frames, top->regs) :
				      unwind_sleeper(frames, top->task);
}

/* 32-bit ARM has several layouts of frame, and nothing says which is in use. */
unsigned long arch_user_frame_pointer(struct pt_regs *regs)
{
	return is_compat_task() ? 0 : regs->regs[29];
}

/* In a context switch, an NMI may find the next task's memory while current is still the last. */
static bool has_own_memory(void)
{
	u64 asid = (read_sysreg(ttbr0_el1) | read_sysreg(ttbr1_el1)) >> 48;

	return system_uses_ttbr0_pan() || (current->mm && asid == ASID(current->mm));
}

/*
 * Hardened usercopy would look the buffer up, which for vmalloc'ed memory takes a lock that the
 * interrupted code may hold. The raw copy does not.
 */
size_t arch_copy_user(void *to, unsigned long from, size_t bytes)
{
	if (from >= TASK_SIZE_64 || !access_ok((const void __user *)from, bytes) ||
	    !has_own_memory())
		return bytes;
	pagefault_disable();
	bytes = raw_copy_from_user(to, (const void __user *)from, bytes);
	pagefault_enable();
	return bytes;
}

bool arch_read_user_frame(struct user_frame *frame, unsigned long address, struct pt_regs *regs)
{
	if (!IS_ALIGNED(address, sizeof(u64)) || arch_copy_user(frame, address, sizeof(*frame)))
		return false;
	frame->return_address &= TASK_SIZE_64 - 1;
	return true;
}

unsigned long arch_user_link(struct pt_regs *regs)
{
	return compat_user_mode(regs) ? 0 : regs->regs[30] & (TASK_SIZE_64 - 1);
}

bool arch_can_copy(struct pt_regs *regs)
{
	return !compat_user_mode(regs);
}

void arch_copy_registers(struct kprof_copy *copy, struct pt_regs *regs)
{
	copy->machine = EM_AARCH64;
	copy->address_mask = TASK_SIZE_64 - 1;
	memcpy(copy->registers, regs->regs, sizeof(regs->regs));
	copy->registers[31] = regs->sp;
}

unsigned long arch_thread_pointer(const struct task_struct *task)
{
	return READ_ONCE(task->thread.uw.tp_value);
}
