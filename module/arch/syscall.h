/* SPDX-License-Identifier: GPL-2.0 */
/* The system call that a task is in. On some architectures the kernel's answer outlives the call. */
#ifndef KPROF_ARCH_SYSCALL_H
#define KPROF_ARCH_SYSCALL_H

#include <asm/syscall.h>

/* regs are those that the task entered the kernel with. Negative if that was by a fault or an interrupt. */
static __always_inline int arch_syscall_number(struct task_struct *task, struct pt_regs *regs)
{
#if defined(CONFIG_RISCV)
	return regs->cause == EXC_SYSCALL ? syscall_get_nr(task, regs) : -1;
#elif defined(CONFIG_ARM) && defined(HAVE_ABI_SYSCALL)
	int number = syscall_get_nr(task, regs);

	/* Other entries set the first argument to -1, which a call may have too. */
	return regs->ARM_ORIG_r0 != -1 || (regs->ARM_r0 == -1 && regs->ARM_r7 == number) ? number :
											   -1;
#elif defined(CONFIG_ARM)
	/* Before Linux 5.15 the kernel keeps the number only for a tracer. */
	return regs->ARM_ORIG_r0 != -1 || regs->ARM_r0 == -1 ? regs->ARM_r7 : -1;
#else
	return syscall_get_nr(task, regs);
#endif
}

#endif
