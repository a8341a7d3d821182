/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between architectures. Each folder beside this file provides all of it.
 * Every function is for any context with interrupts off, NMIs too.
 */
#ifndef KPROF_ARCH_ARCH_H
#define KPROF_ARCH_ARCH_H

#include <linux/hardirq.h>
#include <linux/kprof.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

/*
 * These headers define the following.
 *
 * struct arch_unwind_cache: for one user at a time. Zero it at first, and when a module comes or goes.
 * arch_interrupted_hardirq(regs): in a tick, whether the kernel was in a hard interrupt itself.
 * arch_regs_masked(regs): in an NMI, whether the interrupted code had interrupts off.
 * arch_regs_unmasked(regs): whether it had them on. False where that is not known.
 * arch_untraced_irqs(): this CPU's wrapping count of device interrupts that pass no tracepoint.
 * arch_unmasked(regs): an enum unmasked, from the code before the interrupted address.
 * arch_unmasked_elsewhere(regs): whether code that unmasks jumps to that address. It may be slow.
 * arch_unmasked_at(regs, copy): for a late tick, the registers in the function that unmasked.
 * arch_unmasked_in_callee(regs): for those, whether it has returned to them and left no frame.
 * arch_unmask_returns_to(regs): for those, the return address if they are in a function that only
 *	unmasks, as where the compiler has not inlined arch_local_irq_enable(); else 0.
 * arch_text_changed(): forgets what was read from code, as a module comes or goes. One caller at a time.
 */
#include "arch/unmasked.h"
#if defined(CONFIG_X86)
#include "arch/x86/inline.h"
#else
#include "arch/generic/inline.h"
#endif

#if defined(CONFIG_X86) || defined(CONFIG_ARM64) || defined(CONFIG_ARM) || defined(CONFIG_RISCV)
#define ARCH_SEES_UNMASKING true
#else
#define ARCH_SEES_UNMASKING false
#endif

/* The bytes that end at an address in code. Those in a page that is not mapped read as zeros. */
static inline void read_code_before(void *to, size_t bytes, unsigned long end)
{
	size_t near = min_t(size_t, bytes, offset_in_page(end));

	if (!copy_from_kernel_nofault(to, (void *)(end - bytes), bytes))
		return;
	memset(to, 0, bytes);
	copy_from_kernel_nofault((u8 *)to + bytes - near, (void *)(end - near), near);
}

/* Innermost first. A caller is its return address less one, which is inside the call. */
struct frames {
	u64 *addresses;
	unsigned int depth, most;
};

/*
 * Where a stack begins. With regs, the task is the current one and was interrupted there. With a
 * frame, it is the current one too, and that is __builtin_frame_address(0) of a notrace function of
 * this module that has not returned. With neither, it is off the CPU, and cannot run or end meanwhile.
 */
struct stack_top {
	struct task_struct *task;
	struct pt_regs *regs;
	const unsigned long *frame;
	bool at_entry; /* the regs are a probe's, and nothing of that function has run */
};

/*
 * Adds the callers, and returns whether it reached the end of the stack. With a frame, some of this
 * module's may come first. The array must have room for 2 * KPROF_MAX_DEPTH addresses, whatever most is.
 */
bool arch_unwind_kernel(struct frames *frames, const struct stack_top *top,
			struct arch_unwind_cache *cache);

/* As the first of those callers, for code whose frame has a fixed size. 0 if there is no quick way. */
unsigned long arch_quick_caller(struct pt_regs *regs);

/* In a hard interrupt, those of the code that it interrupted; or NULL. It may be slow. */
struct pt_regs *arch_irq_regs(void);

#define CALLEE_INDIRECT 0UL
#define CALLEE_UNDECODED ULONG_MAX

/* The function that the call before this return address leads to, or one of the two above. */
unsigned long arch_callee(unsigned long return_address);

struct user_frame {
	u64 next;
	u64 return_address;
};

/* The current task's. 0 if its frames cannot be followed. */
unsigned long arch_user_frame_pointer(struct pt_regs *regs);
bool arch_read_user_frame(struct user_frame *frame, unsigned long address, struct pt_regs *regs);

/* What is the return address, if the current task is in a function that has made no frame; or 0. */
unsigned long arch_user_link(struct pt_regs *regs);

/* The caches of older ARM processors would show the recorder stale rings. */
#if defined(CONFIG_X86_64) || defined(CONFIG_ARM64) || \
	(defined(CONFIG_CPU_V7) && !defined(CONFIG_CPU_V6) && !defined(CONFIG_CPU_V6K))
#define ARCH_COPIES_STACKS 1
#define ARCH_RED_ZONE \
	(IS_ENABLED(CONFIG_X86) ? 128 : 16) /* in use below the stack pointer; on arm64, by Go */

/* False for a 32-bit task on a 64-bit kernel. */
bool arch_can_copy(struct pt_regs *regs);

/* Sets the machine, the address mask and the registers. */
void arch_copy_registers(struct kprof_copy *copy, struct pt_regs *regs);

/* From the current task, with no page faults. Returns how many bytes it could not read. */
size_t arch_copy_user(void *to, unsigned long from, size_t bytes);

/* As it was when the task last left a CPU. */
unsigned long arch_thread_pointer(const struct task_struct *task);
#else
#define ARCH_COPIES_STACKS 0
#define ARCH_RED_ZONE 0
#define arch_can_copy(regs) false
#define arch_copy_registers(copy, regs) ((void)0)
#define arch_copy_user(to, from, bytes) (bytes)
#define arch_thread_pointer(task) 0UL
#endif

/* An irq_work then waits for the scheduler's next tick. */
#define arch_may_lack_self_ipi() (IS_ENABLED(CONFIG_ARM) && num_online_cpus() == 1)

/* At a function's entry. s390's own helper calls one that is not exported. */
#ifdef CONFIG_S390
#define arch_argument(regs, n) ((regs)->gprs[2 + (n)])
#else
#define arch_argument(regs, n) regs_get_kernel_argument(regs, n)
#endif

/*
 * Where to try for a kprobe that sees a function's arguments. At the very entry x86 would use ftrace,
 * which is slow to start and stop. So go past the call to that, with or without an ENDBR before it.
 */
#if defined(CONFIG_X86_64) && defined(CONFIG_KPROBES_ON_FTRACE)
#define ARCH_ENTRY_PROBE_OFFSETS \
	{                        \
		5, 9             \
	}
#else
#define ARCH_ENTRY_PROBE_OFFSETS \
	{                        \
		0                \
	}
#endif

/* regs are the kernel's. delayed: the tick came clearly later than is usual on this machine. */
static __always_inline bool was_held_off(struct pt_regs *regs, bool delayed)
{
	enum unmasked verdict = arch_unmasked(regs);

	return verdict == UNMASKED_YES ||
	       (delayed && (verdict == UNMASKED_MAYBE || arch_unmasked_elsewhere(regs)));
}

#endif
