// SPDX-License-Identifier: GPL-2.0
/* Joins the kernel's part of a stack and the program's. */
#include <linux/module.h>

#include "unwind/unwind.h"

/* The most frames between the unwinder and a probe's caller. */
#define OWN_FRAMES 6

static bool unwind_caller(struct frames *frames, const struct stack_top *top,
			  struct arch_unwind_cache *cache)
{
	unsigned int most = frames->most, own = 0, i;
	bool whole;

	frames->most = min_t(unsigned int, most + OWN_FRAMES, KPROF_MAX_DEPTH);
	whole = arch_unwind_kernel(frames, top, cache);
	while (own < frames->depth && within_module_core(frames->addresses[own], THIS_MODULE))
		own++;
	whole &= frames->depth - own <= most;
	frames->depth = min(frames->depth - own, most);
	for (i = 0; own && i < frames->depth; i++)
		frames->addresses[i] = frames->addresses[own + i];
	return whole;
}

/* Code built without frame pointers keeps anything in that register, so trust little. */
static bool unwind_user(struct frames *frames, struct pt_regs *regs)
{
	unsigned long lowest = user_stack_pointer(regs), address = arch_user_frame_pointer(regs);
	struct user_frame frame;

	if (!address)
		return false;
	while (address) {
		if (address < lowest || frames->depth == frames->most ||
		    !arch_read_user_frame(&frame, address, regs))
			return false;
		if (!frame.return_address)
			return !frame.next;
		if ((frame.return_address - 1) & (KPROF_FRAME_TICKET | KPROF_FRAME_LINK))
			return false;
		frames->addresses[frames->depth++] = frame.return_address - 1;
		lowest = address + 1;
		address = frame.next;
	}
	return true;
}

/* Returns false if the stack is known not to be whole. Another task's memory is out of reach. */
static bool add_callers(struct frames *user, struct task_struct *task, struct pt_regs *regs,
			enum user_way way)
{
	if (way == USER_BARE_FRAMES)
		return task == current && unwind_user(user, regs);
	if (way == USER_TICKET && arch_can_copy(regs)) {
		user->addresses[user->depth++] = KPROF_FRAME_TICKET;
	} else if (task == current) {
		unsigned long link = arch_user_link(regs);

		/* Most of what is no address of code would only make keys differ. */
		if (link < task->mm->start_code || link >= task->mm->start_stack)
			link = 0;
		user->addresses[user->depth++] = KPROF_FRAME_LINK | link;
		unwind_user(user, regs);
	}
	return true;
}

struct stack_shape unwind(u64 addresses[STACK_WORDS], const struct stack_top *top,
			  struct stack_limits limits, struct arch_unwind_cache *cache)
{
	struct frames kernel = { addresses, 0, limits.kernel_depth }, user = {};
	struct task_struct *task = top->task;
	struct pt_regs *regs = top->regs;
	bool whole = true;

	lockdep_assert_irqs_disabled();
	if (!regs || !user_mode(regs)) {
		if (regs)
			addresses[kernel.depth++] = instruction_pointer(regs);
		whole = top->frame ? unwind_caller(&kernel, top, cache) :
				     arch_unwind_kernel(&kernel, top, cache);

		/* In an exec, the registers are the old program's and the memory may be the new one's. */
		regs = READ_ONCE(task->mm) && !task->in_execve ? user_regs_of(task) : NULL;
	}
	if (regs && limits.user_depth) {
		user = (struct frames){ addresses + kernel.depth, 1, limits.user_depth };
		user.addresses[0] = instruction_pointer(regs);
		whole &= add_callers(&user, task, regs, limits.user_way);
	}
	return (struct stack_shape){ kernel.depth, user.depth, !whole };
}
