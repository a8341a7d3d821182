// SPDX-License-Identifier: GPL-2.0
/* With no knowledge of the frames, only the current task's kernel stack can be had. */
#include "arch/generic/stacktrace.h"

bool arch_unwind_kernel(struct frames *frames, struct task_struct *task, struct pt_regs *regs,
			struct arch_unwind_cache *cache)
{
	return task == current && stacktrace_unwind(frames, regs);
}

unsigned long arch_user_frame_pointer(struct pt_regs *regs)
{
	return 0;
}

bool arch_read_user_frame(struct user_frame *frame, unsigned long address, struct pt_regs *regs)
{
	return false;
}
