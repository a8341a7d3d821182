// SPDX-License-Identifier: GPL-2.0
/*
 * The ORC unwinder searches its tables for every frame, which is most of the cost of a
 * stack. The tables are not exported, but most frames have a fixed size, which can be
 * learnt by watching the unwinder take a step. It still takes every step that is not so plain.
 */
#include <linux/hash.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "arch/x86/orc.h"
#include "compat.h"

#define LARGEST_FRAME_WORDS 1024

#ifdef KPROF_SELF_CHECK
MODULE_INFO(self_check, "checks cached steps against the unwinder");
#endif

static __always_inline struct orc_step *place_of(struct arch_unwind_cache *cache, unsigned long ip)
{
	return &cache->steps[hash_long(ip, ORC_CACHE_BITS)];
}

static __always_inline const struct orc_step *find(struct arch_unwind_cache *cache,
						   unsigned long ip)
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

/*
 * Has the unwinder take a step again, on a model of the frame in which each word holds its own
 * place, and with no frame pointer. That fails unless the frame's size is fixed.
 */
static bool try_model(struct unwind_state *trial, struct arch_unwind_cache *cache,
		      unsigned long size)
{
	unsigned long *top = cache->model + ORC_MODEL_WORDS;
	int i;

	for (i = 1; i <= ORC_MODEL_WORDS; i++)
		top[-i] = i;
	trial->stack_info.begin = cache->model;
	trial->stack_info.end = top;
	trial->sp = (unsigned long)top - size * sizeof(long);
	trial->bp = 0;
	return unwind_next_frame(trial) && trial->sp == (unsigned long)top && trial->ip == 1 &&
	       trial->bp <= min_t(unsigned long, size, ORC_MODEL_WORDS);
}

static noinline void step_and_learn(struct unwind_state *state, struct arch_unwind_cache *cache)
{
	const unsigned long *stack = state->stack_info.begin, *top;
	struct orc_step *step = place_of(cache, state->ip);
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

	if (try_model(&trial, cache, size)) {
		step->size = size;
		step->saved_bp = trial.bp;
	} else if (size >= 2 && bp == (unsigned long)(top - 2) &&
		   state->bp == READ_ONCE_NOCHECK(top[-2])) {
		step->framed = true;
		step->saved_bp = 2;
	}

	/* No step is taken from the last frame, but one must be able to end there. */
	if (compat_unwind_at_entry(state))
		*place_of(cache, state->ip) = (struct orc_step){ .ip = state->ip };
}

/* In a build for testing, the unwinder itself must agree with every short cut. */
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
static __always_inline unsigned int skim(struct unwind_state *state,
					 struct arch_unwind_cache *cache,
					 const struct orc_step *step, u64 *frames,
					 unsigned int room)
{
	const unsigned long *sp = (const unsigned long *)state->sp;
	const struct unwind_state from = *state;
	unsigned int count = 0;

	if (sp < state->stack_info.begin)
		return 0;
	while (count < room) {
		const unsigned long *top =
			step->framed ? (unsigned long *)state->bp + 2 : sp + step->size;
		const struct orc_step *next;

		if (top < sp + 1 + step->framed || top > state->stack_info.end)
			break;
		next = find(cache, READ_ONCE_NOCHECK(top[-1]));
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

bool orc_skim_all(struct unwind_state *state, struct arch_unwind_cache *cache, u64 *frames,
		  unsigned int *depth, unsigned int most)
{
	const struct orc_step *step = is_graph_traced() ? NULL : find(cache, state->ip);
	unsigned int count;

	if (!step)
		return false;
	frames[0] = state->ip - 1;
	count = skim(state, cache, step, frames + 1, most - 1);
	*depth = count + compat_unwind_at_entry(state);
	return compat_unwind_at_entry(state);
}

unsigned int orc_advance(struct unwind_state *state, struct arch_unwind_cache *cache, u64 *frames,
			 unsigned int room)
{
	const struct orc_step *step;
	unsigned int count;

	if (!is_at_call(state) || is_graph_traced()) {
		unwind_next_frame(state);
		return 0;
	}
	step = find(cache, state->ip);
	count = step ? skim(state, cache, step, frames, room) : 0;
	if (count)
		return count - 1;
	if (step && !step->size && !step->framed)
		unwind_next_frame(state);
	else
		step_and_learn(state, cache);
	return 0;
}
