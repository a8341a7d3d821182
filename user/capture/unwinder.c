// SPDX-License-Identifier: GPL-2.0
/* A sample has a ticket for its copy. A thread that is still asleep has its copy taken on request. */
#include "capture/unwinder.h"

#include <sys/mman.h>

#include "base/alloc.h"
#include "unwind/chain.h"

#define MOST_KEPT_BYTES (16 << 20)

struct ticket_key {
	uint64_t ticket;
	uint64_t tid; /* of a sleeper; else 0 */
};

void unwinder_init(struct unwinder *unwinder, int device, struct history *history)
{
	*unwinder = (struct unwinder){ .device = device, .code = process_code_new(history) };
}

static void free_unwound(struct unwound *unwound)
{
	intern_free(&unwound->tickets);
	vec_free(&unwound->stacks);
	vec_free(&unwound->frames);
}

void unwinder_free(struct unwinder *unwinder)
{
	rings_close(&unwinder->rings);
	free(unwinder->code);
	free_unwound(&unwinder->new);
	free_unwound(&unwinder->old);
	if (unwinder->sleeper)
		munmap(unwinder->sleeper, KPROF_MAX_COPY_BYTES);
}

static void keep(struct unwound *unwound, struct ticket_key key, const uint64_t *frames,
		 size_t depth, enum cut cut)
{
	if (intern_bytes(&unwound->tickets, &key, sizeof(key)) < unwound->stacks.count)
		return;
	vec_push(&unwound->stacks, (struct unwound_stack){ unwound->frames.count, depth, cut });
	vec_append(&unwound->frames, frames, depth);
}

static void unwind_copy(struct unwinder *unwinder, const struct kprof_copy *copy, uint32_t tid)
{
	const struct raw_task task = { .start_ns = copy->start_ns, .exec_id = copy->exec_id };
	const struct raw_sample when = { .first_ns = copy->time_ns, .last_ns = copy->time_ns };
	struct user_stack *stack = &unwinder->last;

	walk_stack(stack, copy, process_code_of(unwinder->code, copy->pid, &task, &when));
	keep(&unwinder->new, (struct ticket_key){ copy->ticket, tid }, stack->frames, stack->depth,
	     stack->cut);
}

static void take_copy(void *unwinder, const struct kprof_copy *copy)
{
	unwind_copy(unwinder, copy, 0);
}

void unwinder_take_copies(struct unwinder *unwinder)
{
	rings_read(&unwinder->rings, take_copy, unwinder);
}

bool unwinder_is_full(const struct unwinder *unwinder)
{
	return unwinder->new.frames.count * sizeof(uint64_t) > MOST_KEPT_BYTES;
}

void unwinder_end_drain(struct unwinder *unwinder)
{
	struct unwound spare = unwinder->old;

	unwinder->old = unwinder->new;
	intern_free(&spare.tickets);
	spare.stacks.count = spare.frames.count = 0;
	unwinder->new = spare;
}

static bool find(const struct unwound *unwound, struct ticket_key key, struct raw_stack *stack)
{
	uint32_t index = intern_find(&unwound->tickets, &key, sizeof(key));
	const struct unwound_stack *found =
		index == NO_INDEX ? NULL : &unwound->stacks.items[index];

	if (!found || unwound->frames.items[found->first] != stack->user[0])
		return false;
	stack->user = unwound->frames.items + found->first;
	stack->user_depth = found->depth;
	stack->cut = found->cut;
	return true;
}

/* Stacks hold secrets, so this stays out of a core dump, as the rings do. */
static struct kprof_copy *sleeper_buffer(struct unwinder *unwinder)
{
	void *memory = unwinder->sleeper ?:
					   mmap(NULL, KPROF_MAX_COPY_BYTES, PROT_READ | PROT_WRITE,
						MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory != MAP_FAILED && !unwinder->sleeper) {
		madvise(memory, KPROF_MAX_COPY_BYTES, MADV_DONTDUMP);
		unwinder->sleeper = memory;
	}
	return unwinder->sleeper;
}

/* One that sleeps through many drains is unwound once. */
static bool find_sleeper(struct unwinder *unwinder, struct ticket_key key, struct raw_stack *stack)
{
	struct raw_stack known = *stack;

	if (find(&unwinder->new, key, stack))
		return true;
	if (find(&unwinder->old, key, &known))
		keep(&unwinder->new, key, known.user, known.user_depth, known.cut);
	else if (sleeper_buffer(unwinder) &&
		 device_copy_sleeper(unwinder->device, key.tid, key.ticket, unwinder->sleeper))
		unwind_copy(unwinder, unwinder->sleeper, key.tid);
	return find(&unwinder->new, key, stack);
}

void unwinder_complete(struct unwinder *unwinder, struct raw_stack *stack, const struct task *task,
		       const struct raw_task *raw, const struct raw_sample *when)
{
	struct ticket_key key = { stack->user_depth > 1 ? stack->user[1] : 0, 0 };
	struct user_stack *last = &unwinder->last;

	if (!(key.ticket & KPROF_FRAME_TICKET)) {
		judge_chain(last, stack->user, stack->user_depth,
			    process_code_of(unwinder->code, task->pid, raw, when));
		stack->user = last->frames;
		stack->user_depth = last->depth;
		stack->cut = last->cut;
		return;
	}
	stack->user_depth = 1;
	if (key.ticket & KPROF_TICKET_SLEEPER) {
		key.tid = task->tid;
		if (!find_sleeper(unwinder, key, stack))
			stack->cut = CUT_ASLEEP;
	} else if (!find(&unwinder->new, key, stack) && !find(&unwinder->old, key, stack)) {
		stack->cut = CUT_BEHIND;
	}
}
