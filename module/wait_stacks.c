// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the stacks of waits. An ORC unwinder's few frames would cost more than the context
 * switch, but threads wait in the same places again and again. So a short stack is
 * remembered with where each return address lay, and reused while they all still lie there.
 */
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>

#include "compat.h"
#include "stacks.h"
#include "wait_stacks.h"

#define MEMO_BITS 6

struct memo {
	unsigned int count;
	u32 offsets[WAIT_SHORT_DEPTH]; /* in words, from the frame of the walk */
	unsigned long addresses[WAIT_SHORT_DEPTH];
};

struct memos {
	struct memo memos[1 << MEMO_BITS];
};

static struct memos __percpu *cache;

int wait_stacks_init(void)
{
	cache = alloc_percpu_gfp(struct memos, GFP_QUIET);
	return cache ? 0 : -ENOMEM;
}

void wait_stacks_exit(void)
{
	free_percpu(cache);
	cache = NULL;
}

/* Leaves out the probe's own frames. Returns false when the key is full. */
static bool add_frame(struct recorded_key *key, unsigned long address, unsigned int most)
{
	if (key->head.kernel_depth == most)
		return false;
	if (key->head.kernel_depth || !within_module(address, THIS_MODULE))
		key->frames[key->head.kernel_depth++] = address - 1;
	return true;
}

#ifdef CONFIG_X86
#include <asm/unwind.h>

static bool recall(struct recorded_key *key, const struct memo *memo, const unsigned long *base)
{
	const unsigned long *end = task_stack_page(current) + THREAD_SIZE;
	unsigned int i;

	if (!memo->count || base + memo->offsets[memo->count - 1] >= end)
		return false;
	for (i = 0; i < memo->count; i++) {
		if (READ_ONCE_NOCHECK(base[memo->offsets[i]]) != memo->addresses[i])
			return false;
		key->frames[i] = memo->addresses[i] - 1;
	}
	key->head.kernel_depth = memo->count;
	return true;
}

/* Returns false if the address is not where a call would have put it. */
static bool remember(struct memo *memo, const struct unwind_state *state, unsigned long address,
		     const unsigned long *base)
{
#ifdef CONFIG_UNWINDER_ORC
	const unsigned long *word = (const unsigned long *)state->sp - 1;

	if (word < base || !object_is_on_stack(word) || READ_ONCE_NOCHECK(*word) != address)
		return false;
	memo->offsets[memo->count] = word - base;
	memo->addresses[memo->count++] = address;
	return true;
#else
	return false;
#endif
}

/* These return whether they reached the end of the stack. */
static noinline bool walk_kernel(struct recorded_key *key, struct task_struct *task,
				 unsigned int most)
{
	struct unwind_state state;
	const unsigned long *base = (const unsigned long *)&state;
	struct memo *memo = NULL, fresh = {};

	if (task == current && most == WAIT_SHORT_DEPTH) {
		memo = &this_cpu_ptr(cache)->memos[hash_long(
			(unsigned long)task + key->origin.activity.syscall, MEMO_BITS)];
		if (recall(key, memo, base))
			return false;
	}
	for (unwind_start(&state, task, NULL, NULL);
	     !unwind_done(&state) && key->head.kernel_depth < most; unwind_next_frame(&state)) {
		struct pt_regs *interrupted = unwind_get_entry_regs(&state, NULL);
		unsigned long address = unwind_get_return_address(&state);

		/* ORC sets this after a step by the frame pointer, as out of BPF code, and goes on. */
		state.error = false;

		/* The entry code's frame says nothing, and lies at a random distance from the others. */
		if ((interrupted && user_mode(interrupted)) ||
		    (memo && compat_unwind_at_entry(&state)))
			break;
		if (!address)
			return false;
		add_frame(key, interrupted ? address + 1 : address, most);
		if (memo && key->head.kernel_depth && !remember(&fresh, &state, address, base))
			memo = NULL;
	}
	if (memo)
		*memo = fresh;
	return key->head.kernel_depth < most && !unwind_error(&state);
}

#else

/* No exported walker takes another task, so follow its frame records. */
static bool walk_sleeper(struct recorded_key *key, struct task_struct *task, unsigned int most)
{
#ifdef CONFIG_ARM64
	unsigned long lowest = (unsigned long)task_stack_page(task),
		      end = lowest + THREAD_SIZE - 16;
	unsigned long frame = thread_saved_fp(task), address = thread_saved_pc(task);

	while (address && add_frame(key, address | ~(TASK_SIZE_64 - 1), most)) {
		if (frame < lowest || frame > end || !IS_ALIGNED(frame, 8))
			return !frame;
		lowest = frame + 16;
		address = READ_ONCE_NOCHECK(((unsigned long *)frame)[1]);
		frame = READ_ONCE_NOCHECK(((unsigned long *)frame)[0]);
	}
	return !address;
#else
	return false;
#endif
}

static bool walk_kernel(struct recorded_key *key, struct task_struct *task, unsigned int most)
{
	/* With room for the probe's own frames. */
	unsigned long saved[WAIT_FULL_DEPTH + 8];
	unsigned int count, i;

	if (task != current)
		return walk_sleeper(key, task, most);
	count = compat_stack_trace_save(saved, most + 8);
	for (i = 0; i < count; i++)
		if (!add_frame(key, saved[i], most))
			return false;
	return count && count < most + 8;
}

#endif

void wait_stack_walk(struct recorded_key *key, struct task_struct *task, bool full)
{
	bool whole = walk_kernel(key, task, full ? WAIT_FULL_DEPTH : WAIT_SHORT_DEPTH);
	struct pt_regs *regs;

	if (!full)
		return;
	regs = READ_ONCE(task->mm) && !task->in_execve ? user_regs_of(task) : NULL;

	/* Another task's memory is out of reach, but not where it entered the kernel. */
	if (regs && task != current) {
		key->frames[key->head.kernel_depth] = instruction_pointer(regs);
		key->head.user_depth = 1;
		whole = false;
	} else if (regs && !stack_walk_user(key, regs, WAIT_FULL_DEPTH)) {
		whole = false;
	}
	if (!whole)
		key->head.flags |= KPROF_SAMPLE_TRUNCATED;
}
