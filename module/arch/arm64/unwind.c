// SPDX-License-Identifier: GPL-2.0
/* Follows arm64's frame records, less their pointer-authentication bits. */
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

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

bool arch_unwind_kernel(struct frames *frames, const struct stack_top *top,
			struct arch_unwind_cache *cache)
{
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
