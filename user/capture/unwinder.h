/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds copies of user stacks as they come, and keeps the callers until their samples are drained. */
#ifndef KPROF_CAPTURE_UNWINDER_H
#define KPROF_CAPTURE_UNWINDER_H

#include "capture/process_code.h"
#include "capture/resolver.h"
#include "capture/rings.h"

struct unwound_stack {
	uint32_t first; /* in frames */
	uint16_t depth, cut;
};

/* The stacks that were unwound between two drains. */
struct unwound {
	struct intern tickets; /* numbers the stacks */
	VEC(struct unwound_stack) stacks;
	VEC(uint64_t) frames;
};

struct unwinder {
	int device;
	struct rings rings; /* none, if the module follows frame pointers */
	struct process_code *code;
	struct unwound new, old; /* a copy may be read one drain before its sample */
	struct user_stack last;
	struct kprof_copy *sleeper; /* KPROF_MAX_COPY_BYTES, or NULL until it is needed */
};

void unwinder_init(struct unwinder *unwinder, int device, struct history *history);
void unwinder_free(struct unwinder *unwinder);

/* Unwinds the copies up to the rings' marks. The history must have been advanced past them. */
void unwinder_take_copies(struct unwinder *unwinder);

/* Whether it holds so many stacks that a drain should come now. */
bool unwinder_is_full(const struct unwinder *unwinder);

void unwinder_end_drain(struct unwinder *unwinder);

/* Replaces the stack's user part, as the module gave it, with frames that last until the next call. */
void unwinder_complete(struct unwinder *unwinder, struct raw_stack *stack, const struct task *task,
		       const struct raw_task *raw, const struct raw_sample *when);

#endif
