/* SPDX-License-Identifier: GPL-2.0 */
/* Why a stack is not whole. Saved profiles have these numbers. */
#ifndef KPROF_PROFILE_CUTS_H
#define KPROF_PROFILE_CUTS_H

#include <stdint.h>

#include <linux/kprof.h>

enum cut {
	CUT_NONE, /* in a truncated sample: it is the kernel's part, or the file does not say */
	CUT_BEHIND,
	CUT_MEMORY,
	CUT_NO_RULE,
	CUT_UNMAPPED,
	CUT_DEEP,
	CUT_FRAME_POINTER,
	CUT_ASLEEP,
	NR_CUTS
};

/* The cause is in a sample's flags, beside SAMPLE_TRUNCATED. */
#define SAMPLE_CUT_SHIFT 4
#define SAMPLE_CUT_BITS (KPROF_SAMPLE_TRUNCATED | (NR_CUTS - 1U) << SAMPLE_CUT_SHIFT)

static inline enum cut cut_of(unsigned int flags)
{
	return (flags & SAMPLE_CUT_BITS) >> SAMPLE_CUT_SHIFT;
}

/* One word, as in JSON. */
const char *cut_name(enum cut cut);

struct profile;

/* Takes the mark off each chain of frame pointers that reaches main() or the like. It needs names. */
void profile_find_roots(struct profile *profile);

#endif
