// SPDX-License-Identifier: GPL-2.0
/* With no knowledge of the frames, only the current task's kernel stack can be had. */
#include "arch/generic/stacktrace.h"

bool arch_unwind_kernel(struct frames *frames, const struct stack_top *top,
			struct arch_unwind_cache *cache)
{
	if (HAVE_FRAMES_UNWIND && top->regs)
		return frames_unwind(frames, top->regs);
	return top->task == current && stacktrace_unwind(frames, top->regs);
}

unsigned long arch_user_frame_pointer(struct pt_regs *regs)
{
	return 0;
}

bool arch_read_user_frame(struct user_frame *frame, unsigned long address, struct pt_regs *regs)
{
	return false;
}

unsigned long arch_user_link(struct pt_regs *regs)
{
	return 0;
}
