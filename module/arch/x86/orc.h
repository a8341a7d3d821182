/* SPDX-License-Identifier: GPL-2.0 */
/* Quicker steps for x86's ORC unwinder. For any context, as long as a cache has one user. */
#ifndef KPROF_ARCH_X86_ORC_H
#define KPROF_ARCH_X86_ORC_H

#include <linux/types.h>

#define ORC_CACHE_BITS 12
#define ORC_MODEL_WORDS 16

/* How to get from one return address to the next. Offsets are in words. */
struct orc_step {
	unsigned long ip;
	bool framed; /* the frame pointer leads to the top, as the size varies */
	u16 size; /* otherwise; 0 if only the kernel's unwinder can take this step */
	u16 saved_bp; /* below the frame's top; 0 if the function leaves that register alone */
};

struct arch_unwind_cache {
#ifdef CONFIG_UNWINDER_ORC
	struct orc_step steps[1 << ORC_CACHE_BITS];
	unsigned long model[ORC_MODEL_WORDS]; /* of the top of a frame; it is on no real stack */
#endif
};

struct unwind_state;

/*
 * As unwind_next_frame(), but it may pass some callers first, at most room of them.
 * Returns how many; frames gets their addresses, less one.
 */
unsigned int orc_advance(struct unwind_state *state, struct arch_unwind_cache *cache, u64 *frames,
			 unsigned int room);

/*
 * For a state that is at a call, with no frame taken yet. Takes the frames that the cache knows,
 * up to the one that the state is left at. Returns true if that is the last, and then takes it too.
 */
bool orc_skim_all(struct unwind_state *state, struct arch_unwind_cache *cache, u64 *frames,
		  unsigned int *depth, unsigned int most);

#endif
