// SPDX-License-Identifier: GPL-2.0
/*
 * The ORC unwinder searches its tables for every frame, which is most of the cost of a
 * stack. The tables are not exported, but most frames have a fixed size, which can be
 * learnt by watching the unwinder take a step. It still takes every step that is not so plain.
 */
#include <linux/hash.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "orc.h"

#define LARGEST_FRAME_WORDS 1024

static __always_inline struct orc_step *place_of(struct orc_cache *cache, unsigned long ip)
{
	return &cache->steps[hash_long(ip, ORC_CACHE_BITS)];
}

static __always_inline const struct orc_step *find(struct orc_cache *cache, unsigned long ip)
{
	const struct orc_step *step = place_of(cache, ip);

	return step->ip == ip && ip ? step : NULL;
}

/* The unwinder cannot always see through this tracer's trampoline, which must not be learnt. */
static bool is_graph_traced(void)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return current->ret_stack;
#else
	return false;
#endif
}

static bool is_at_call(const struct unwind_state *state)
{
	return !state->regs && !state->signal && !state->error;
}

/* 0 unless exactly one word of the frame holds that value. */
static unsigned int locate(const unsigned long *top, unsigned int size, unsigned long value)
{
	unsigned int found = 0, i;

	for (i = 2; i <= size; i++) {
		if (READ_ONCE_NOCHECK(*(top - i)) != value)
			continue;
		if (found)
			return 0;
		found = i;
	}
	return found;
}

/*
 * Takes the step twice, the second time with a frame pointer that leads nowhere. A frame whose
 * size depends on it fails then, and one that does not restore it leaves the two different.
 */
static noinline void step_and_learn(struct unwind_state *state, struct orc_step *step)
{
	const unsigned long *stack = state->stack_info.begin, *top;
	unsigned long sp = state->sp, bp = state->bp, size;
	struct unwind_state trial = *state;

	*step = (struct orc_step){ .ip = state->ip };
	if (!unwind_next_frame(state) || !is_at_call(state) || state->stack_info.begin != stack)
		return;
	top = (const unsigned long *)state->sp;
	size = (state->sp - sp) / sizeof(long);
	if (!size || size > LARGEST_FRAME_WORDS || !IS_ALIGNED(sp | state->sp, sizeof(long)) ||
	    !on_stack(&state->stack_info, (void *)sp, size * sizeof(long)))
		return;

	trial.bp = ~bp;
	if (!unwind_next_frame(&trial) || trial.sp != state->sp)
		return;
	if (trial.bp == state->bp)
		step->saved_bp = locate(top, size, state->bp);
	if (step->saved_bp || (trial.bp == ~bp && state->bp == bp))
		step->size = size;
}

/* In a build for the debug kernel, the unwinder itself must agree with every short cut. */
static __always_inline void check(const struct unwind_state *from, const struct unwind_state *to,
				  unsigned int steps)
{
#ifdef KPROF_SELF_CHECK
	struct unwind_state state = *from;

	while (steps--)
		unwind_next_frame(&state);
	WARN_ON_ONCE(state.ip != to->ip || state.sp != to->sp || state.bp != to->bp);
#endif
}

/*
 * A step ends only at an address that the unwinder has reported before. So a return probe's
 * trampoline is left for the unwinder to see through. So too, all but certainly, is a step that
 * was learnt in one of ftrace's trampolines, which are freed with no notice.
 */
static __always_inline unsigned int skim(struct unwind_state *state, struct orc_cache *cache,
					 const struct orc_step *step, u64 *frames,
					 unsigned int room)
{
	const unsigned long *sp = (const unsigned long *)state->sp;
	const struct unwind_state from = *state;
	unsigned int count = 0;

	if (sp < state->stack_info.begin)
		return 0;
	while (step->size && count < room && sp + step->size <= state->stack_info.end) {
		const unsigned long *top = sp + step->size;
		const struct orc_step *next = find(cache, READ_ONCE_NOCHECK(top[-1]));

		if (!next)
			break;
		if (step->saved_bp)
			state->bp = READ_ONCE_NOCHECK(*(top - step->saved_bp));
		sp = top;
		step = next;
		frames[count++] = step->ip - 1;
	}
	state->sp = (unsigned long)sp;
	state->ip = step->ip;
	check(&from, state, count);
	return count;
}

unsigned int orc_advance(struct unwind_state *state, struct orc_cache *cache, u64 *frames,
			 unsigned int room)
{
	unsigned int count = 0;

	if (is_at_call(state) && !is_graph_traced()) {
		const struct orc_step *step = find(cache, state->ip);

		if (!step) {
			step_and_learn(state, place_of(cache, state->ip));
			return 0;
		}
		count = skim(state, cache, step, frames, room);
	}
	unwind_next_frame(state);
	return count;
}
