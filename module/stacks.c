// SPDX-License-Identifier: GPL-2.0
/*
 * Walks stacks. A caller is stored as its return address less one, which is inside the
 * call: the return address itself may be in the next function, or the next source line.
 */
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "stacks.h"

#ifdef CONFIG_X86
#include <asm/unwind.h>

static __always_inline void next_frame(struct unwind_state *state, struct recorded_key *key,
				       struct orc_cache *cache)
{
	u8 *depth = &key->head.kernel_depth;

	if (ORC_CACHED)
		*depth += orc_advance(state, cache, key->frames + *depth, KPROF_MAX_DEPTH - *depth);
	else
		unwind_next_frame(state);
}

/* These return whether they reached the end of the stack. */
static bool walk_kernel(struct recorded_key *key, struct pt_regs *regs, struct orc_cache *cache)
{
	struct unwind_state state;
	unsigned long address;

	for (unwind_start(&state, current, regs, NULL); !unwind_done(&state);
	     next_frame(&state, key, cache)) {
		struct pt_regs *interrupted = unwind_get_entry_regs(&state, NULL);

		/* ORC sets this after a step by the frame pointer, as out of BPF code, and goes on. */
		state.error = false;
		if (interrupted && user_mode(interrupted))
			break;
		address = unwind_get_return_address(&state);
		if (!address || key->head.kernel_depth == KPROF_MAX_DEPTH)
			return false;
		key->frames[key->head.kernel_depth++] = interrupted ? address : address - 1;
		if (compat_unwind_at_entry(&state))
			break;
	}
	return !unwind_error(&state);
}

static bool read_user(void *to, unsigned long from, size_t size)
{
	return !copy_from_user_nmi(to, (void __user *)from, size);
}

#define HAVE_USER_FRAMES 1
#define user_frame_pointer(regs) ((regs)->bp)
#define has_small_frames(regs) (IS_ENABLED(CONFIG_X86_32) || !user_64bit_mode(regs))
#define strip_return_address(address) (address)

#else

/* The exported walker starts here, so drop all that comes before the interrupted address. */
static bool walk_kernel(struct recorded_key *key, struct pt_regs *regs, struct orc_cache *unused)
{
	/* Saved in the key's second half, which the first never catches up with. */
	unsigned long *saved = (unsigned long *)(key->frames + KPROF_MAX_DEPTH);
	unsigned int count = compat_stack_trace_save(saved, KPROF_MAX_DEPTH), i = 0;

	while (i < count && saved[i] != instruction_pointer(regs))
		i++;
	if (i == count)
		return false;
	while (++i < count)
		key->frames[key->head.kernel_depth++] = saved[i] - 1;
	return count < KPROF_MAX_DEPTH;
}

/*
 * The size must be a constant. Otherwise hardened usercopy looks the buffer up, which in a
 * vmalloc'ed stack takes a lock that the interrupted code may hold.
 */
static __always_inline bool read_user(void *to, unsigned long from, size_t size)
{
	bool read;

	if (from >= TASK_SIZE - size || !access_ok((void __user *)from, size))
		return false;
	pagefault_disable();
	read = !__copy_from_user_inatomic(to, (void __user *)from, size);
	pagefault_enable();
	return read;
}

#define has_small_frames(regs) false
#ifdef CONFIG_ARM64
/* 32-bit ARM has several layouts of frame, and nothing says which is in use. */
#define HAVE_USER_FRAMES (!is_compat_task())
#define user_frame_pointer(regs) ((regs)->regs[29])
#define strip_return_address(address) ((address) & (TASK_SIZE_64 - 1))
#else
#define HAVE_USER_FRAMES 0
#define user_frame_pointer(regs) 0
#define strip_return_address(address) (address)
#endif

#endif

struct user_frame {
	u64 next;
	u64 return_address;
};

static bool read_frame(struct user_frame *frame, unsigned long address, bool small)
{
	u32 words[2];

	if (!small)
		return IS_ALIGNED(address, sizeof(u64)) &&
		       read_user(frame, address, sizeof(*frame));
	if (!IS_ALIGNED(address, sizeof(u32)) || !read_user(words, address, sizeof(words)))
		return false;
	*frame = (struct user_frame){ words[0], words[1] };
	return true;
}

/* Code built without frame pointers keeps anything in that register, so trust little. */
bool stack_walk_user(struct recorded_key *key, struct pt_regs *regs, unsigned int most)
{
	unsigned long lowest = user_stack_pointer(regs), address = user_frame_pointer(regs);
	u64 *frames = key->frames + key->head.kernel_depth;
	struct user_frame frame;

	frames[0] = instruction_pointer(regs);
	key->head.user_depth = 1;
	if (!HAVE_USER_FRAMES || !address)
		return false;
	while (address) {
		if (address < lowest || key->head.user_depth == most ||
		    !read_frame(&frame, address, has_small_frames(regs)))
			return false;
		if (!frame.return_address)
			return !frame.next;
		frames[key->head.user_depth++] = strip_return_address(frame.return_address) - 1;
		lowest = address + 1;
		address = frame.next;
	}
	return true;
}

void stack_walk(struct recorded_key *key, struct pt_regs *regs, struct orc_cache *cache)
{
	bool whole = true;

	if (!user_mode(regs)) {
		whole = walk_kernel(key, regs, cache);

		/* In an exec, the registers are the old program's and the memory may be the new one's. */
		regs = current->mm && !current->in_execve ? user_regs_of(current) : NULL;
	}
	if (regs && !stack_walk_user(key, regs, KPROF_MAX_DEPTH))
		whole = false;
	if (!whole)
		key->head.flags |= KPROF_SAMPLE_TRUNCATED;
}
