// SPDX-License-Identifier: GPL-2.0
/* 32-bit ARM has several layouts of frame, and nothing says which is in use. So user stacks need copies. */
#include <linux/uaccess.h>
#include <linux/sched/task_stack.h>

#include "arch/generic/stacktrace.h"
#include "arch/syscall.h"

bool arch_unwind_kernel(struct frames *frames, const struct stack_top *top,
			struct arch_unwind_cache *cache)
{
	struct pt_regs *user = current->mm ? task_pt_regs(current) : NULL;

	if (top->task != current || !stacktrace_unwind(frames, top->regs))
		return false;

	/* A system call returns to a label that follows no call. */
	if (user && frames->depth > 1 && arch_syscall_number(current, user) >= 0)
		frames->addresses[frames->depth - 1]++;
	return true;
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

#if ARCH_COPIES_STACKS
bool arch_can_copy(struct pt_regs *regs)
{
	return true;
}

/* There are no NMIs, so none finds a context switch half done. The raw copy takes no lock. */
size_t arch_copy_user(void *to, unsigned long from, size_t bytes)
{
	if (from >= TASK_SIZE || bytes > TASK_SIZE - from)
		return bytes;
	pagefault_disable();
	bytes = raw_copy_from_user(to, (const void __user *)from, bytes);
	pagefault_enable();
	return bytes;
}

void arch_copy_registers(struct kprof_copy *copy, struct pt_regs *regs)
{
	unsigned int i;

	copy->machine = EM_ARM;
	copy->address_mask = U32_MAX;
	for (i = 0; i < ARRAY_SIZE(copy->registers); i++)
		copy->registers[i] = i < 16 ? regs->uregs[i] : 0;
	copy->registers[15] |= !!thumb_mode(regs);
}

unsigned long arch_thread_pointer(const struct task_struct *task)
{
	return READ_ONCE(task_thread_info((struct task_struct *)task)->tp_value[0]);
}
#endif
