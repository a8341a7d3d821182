// SPDX-License-Identifier: GPL-2.0
/* Follows x86 stacks: the kernel's with its own unwinder, and a program's by its frame pointers. */
#include <linux/hash.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/unwind.h>

#include "arch/arch.h"
#include "arch/x86/calls.h"

#ifdef CONFIG_UNWINDER_ORC
/* Starts at that frame's return, as unwind_start() would after some steps that no cache can serve. */
static bool start_at(struct unwind_state *state, const unsigned long *frame)
{
	unsigned long *stack = task_stack_page(current);

	if (!object_is_on_stack(frame))
		return false;
	*state = (struct unwind_state){
		.stack_info = { STACK_TYPE_TASK, stack, stack + THREAD_SIZE / sizeof(long) },
		.stack_mask = 1UL << STACK_TYPE_TASK,
		.task = current,
		.bp = READ_ONCE_NOCHECK(frame[0]),
		.ip = READ_ONCE_NOCHECK(frame[1]),
		.sp = (unsigned long)(frame + 2),
	};
	return true;
}

static __always_inline void next_frame(struct unwind_state *state, struct frames *frames,
				       struct arch_unwind_cache *cache)
{
	if (cache)
		frames->depth += orc_advance(state, cache, frames->addresses + frames->depth,
					     frames->most - frames->depth);
	else
		unwind_next_frame(state);
}

/* The low half of an address in the kernel's own text, and above it the size of the frame there. */
static u64 frame_sizes[32] __read_mostly;

unsigned long arch_quick_caller(struct pt_regs *regs)
{
	u64 *slot = &frame_sizes[hash_32(regs->ip, ilog2(ARRAY_SIZE(frame_sizes)))];
	u64 known = READ_ONCE(*slot);
	struct unwind_state state;

	if ((u32)known == (u32)regs->ip)
		return READ_ONCE_NOCHECK(((unsigned long *)(regs->sp + (known >> 32)))[-1]) - 1;
	unwind_start(&state, current, regs, NULL);
	if (!unwind_done(&state) && !state.regs && !state.error &&
	    state.sp - regs->sp - 1 < PAGE_SIZE && on_stack(&state.stack_info, (void *)regs->sp, 1))
		WRITE_ONCE(*slot, (u64)(state.sp - regs->sp) << 32 | (u32)regs->ip);
	return 0;
}
#else
unsigned long arch_quick_caller(struct pt_regs *regs)
{
	return 0;
}

#define start_at(state, frame) false
#define orc_skim_all(state, cache, frames, depth, most) false
#define next_frame(state, frames, cache) unwind_next_frame(state)
#endif

/* Returns whether there is room for more. */
static bool add_unlinked_caller(struct frames *frames, struct pt_regs *regs, bool at_entry,
				unsigned long next)
{
	unsigned long address =
		at_entry ? x86_return_at_entry(regs) : x86_unlinked_return(regs, next);

	if (address)
		frames->addresses[frames->depth++] = address - 1;
	return frames->depth < frames->most;
}

/* It stops at a frame that was interrupted in a retpoline, and sets *stuck to its registers. */
static __always_inline bool follow(struct frames *frames, const struct stack_top *top,
				   struct arch_unwind_cache *cache, struct pt_regs **stuck)
{
	struct pt_regs *innermost = top->regs;
	struct unwind_state state;

	if (innermost && x86_in_retpoline(innermost->ip)) {
		*stuck = innermost;
		return false;
	}
	if (!top->frame || !start_at(&state, top->frame))
		unwind_start(&state, top->task, top->regs, NULL);
	else if (cache &&
		 orc_skim_all(&state, cache, frames->addresses, &frames->depth, frames->most))
		return true;
	for (; !unwind_done(&state); next_frame(&state, frames, cache)) {
		struct pt_regs *interrupted = unwind_get_entry_regs(&state, NULL);
		unsigned long address;

		/* ORC sets this after a step by the frame pointer, as out of BPF code, and goes on. */
		state.error = false;
		if (interrupted && user_mode(interrupted))
			break;
		address = unwind_get_return_address(&state);
		if (!address)
			return false;
		if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && innermost && !interrupted &&
		    !add_unlinked_caller(frames, innermost, top->at_entry && innermost == top->regs,
					 address))
			return false;
		innermost = interrupted;
		frames->addresses[frames->depth++] = interrupted ? address : address - 1;
		if (compat_unwind_at_entry(&state))
			break;
		if (frames->depth == frames->most)
			return false;
		if (interrupted && x86_in_retpoline(address)) {
			*stuck = interrupted;
			return false;
		}
	}
	return !unwind_error(&state);
}

/* Each round adds a frame, so it ends. */
static noinline bool follow_past_retpolines(struct frames *frames, struct task_struct *task,
					    struct arch_unwind_cache *cache, struct pt_regs *stuck)
{
	struct pt_regs caller;

	while (stuck && frames->depth < frames->most) {
		caller = *stuck;
		stuck = NULL;
		if (!x86_leave_retpoline(&caller))
			break;
		frames->addresses[frames->depth++] = caller.ip;
		if (frames->depth < frames->most &&
		    follow(frames, &(struct stack_top){ task, &caller }, cache, &stuck))
			return true;
	}
	return false;
}

bool arch_unwind_kernel(struct frames *frames, const struct stack_top *top,
			struct arch_unwind_cache *cache)
{
	struct pt_regs *stuck = NULL;

	return follow(frames, top, cache, &stuck) ||
	       (stuck && follow_past_retpolines(frames, top->task, cache, stuck));
}

/* Of the system's own vectors, only the timer sets get_irq_regs(). */
struct pt_regs *arch_irq_regs(void)
{
	struct unwind_state state;

	for (unwind_start(&state, current, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		bool partial = false;
		struct pt_regs *regs = unwind_get_entry_regs(&state, &partial);

		if (regs)
			return partial ? NULL : regs;
	}
	return NULL;
}

unsigned long arch_user_frame_pointer(struct pt_regs *regs)
{
	return regs->bp;
}

bool arch_read_user_frame(struct user_frame *frame, unsigned long address, struct pt_regs *regs)
{
	const void __user *from = (const void __user *)address;
	u32 words[2];

	if (user_64bit_mode(regs))
		return IS_ALIGNED(address, sizeof(u64)) &&
		       !copy_from_user_nmi(frame, from, sizeof(*frame));
	if (!IS_ALIGNED(address, sizeof(u32)) || copy_from_user_nmi(words, from, sizeof(words)))
		return false;
	*frame = (struct user_frame){ words[0], words[1] };
	return true;
}

unsigned long arch_user_link(struct pt_regs *regs)
{
	u64 word = 0;

	return copy_from_user_nmi(&word, (const void __user *)regs->sp,
				  user_64bit_mode(regs) ? sizeof(u64) : sizeof(u32)) ?
		       0 :
		       word;
}

#ifdef CONFIG_X86_64
bool arch_can_copy(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

void arch_copy_registers(struct kprof_copy *copy, struct pt_regs *regs)
{
	const u64 in_order[] = { regs->ax,  regs->dx,  regs->cx,  regs->bx, regs->si,  regs->di,
				 regs->bp,  regs->sp,  regs->r8,  regs->r9, regs->r10, regs->r11,
				 regs->r12, regs->r13, regs->r14, regs->r15 };

	copy->machine = EM_X86_64;
	copy->address_mask = U64_MAX;
	memcpy(copy->registers, in_order, sizeof(in_order));
}

size_t arch_copy_user(void *to, unsigned long from, size_t bytes)
{
	return copy_from_user_nmi(to, (const void __user *)from, bytes);
}

unsigned long arch_thread_pointer(const struct task_struct *task)
{
	return READ_ONCE(task->thread.fsbase);
}
#endif
