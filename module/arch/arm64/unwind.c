// SPDX-License-Identifier: GPL-2.0
/* Follows arm64's frame records, less their pointer-authentication bits. */
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "arch/arm64/link.h"
#include "arch/generic/stacktrace.h"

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

/* The kernel's walker goes straight to the first frame record, and would skip this caller. */
static void add_linked_caller(struct frames *frames, const struct stack_top *top)
{
	const struct pt_regs *regs = top->regs;
	u64 link = regs->regs[30] | ~(TASK_SIZE_64 - 1);
	struct text_window window = {};

	if ((top->at_entry || caller_is_in_link_register(regs->pc, read_instruction, &window)) &&
	    link >= MODULES_VADDR && link < VMALLOC_END &&
	    is_call(read_instruction(&window, link - 4)))
		frames->addresses[frames->depth++] = link - 1;
}

bool arch_unwind_kernel(struct frames *frames, const struct stack_top *top,
			struct arch_unwind_cache *cache)
{
	if (top->regs)
		add_linked_caller(frames, top);
	return top->task == current ? stacktrace_unwind(frames, top->regs) :
				      unwind_sleeper(frames, top->task);
}

/* 32-bit ARM has several layouts of frame, and nothing says which is in use. */
unsigned long arch_user_frame_pointer(struct pt_regs *regs)
{
	return is_compat_task() ? 0 : regs->regs[29];
}

/*
 * The size of the copy must be a constant. Otherwise hardened usercopy looks the buffer up, which
 * in a vmalloc'ed stack takes a lock that the interrupted code may hold.
 */
bool arch_read_user_frame(struct user_frame *frame, unsigned long address, struct pt_regs *regs)
{
	const void __user *from = (const void __user *)address;
	bool read;

	if (!IS_ALIGNED(address, sizeof(u64)) || address >= TASK_SIZE - sizeof(*frame) ||
	    !access_ok(from, sizeof(*frame)))
		return false;
	pagefault_disable();
	read = !__copy_from_user_inatomic(frame, from, sizeof(*frame));
	pagefault_enable();
	frame->return_address &= TASK_SIZE_64 - 1;
	return read;
}
