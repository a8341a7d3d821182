/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When samples fall due: once in every period, at a random point in it. Every
 * instant is thus equally likely to be sampled, whatever the rhythm of the work,
 * and the number of samples still follows from the elapsed time alone.
 */
#ifndef KPROF_SOURCE_PACE_H
#define KPROF_SOURCE_PACE_H

#include <linux/math64.h>
#include <linux/types.h>

struct pace {
	u64 due_ns;
	u64 start_ns; /* of the period that holds due_ns */
	u64 random;
	u32 period_ns;
};

static inline void pace_pick(struct pace *pace)
{
	pace->random = pace->random * 6364136223846793005ULL + 1;
	pace->due_ns = pace->start_ns + ((pace->random >> 32) * pace->period_ns >> 32);
}

static inline void pace_init(struct pace *pace, u32 period_ns, u64 now, u64 seed)
{
	pace->period_ns = period_ns;
	pace->start_ns = now;
	pace->random = seed;
	pace_pick(pace);
}

/* Moves past now, and returns how many samples fell due on the way. */
static __always_inline u64 pace_advance(struct pace *pace, u64 now)
{
	u64 due = 0;

	while (pace->due_ns <= now) {
		u64 behind = now - pace->start_ns, periods = 1;

		if (unlikely(behind >= 2ULL * pace->period_ns))
			periods = div_u64(behind, pace->period_ns);
		pace->start_ns += periods * pace->period_ns;
		due += periods;
		pace_pick(pace);
	}
	return due;
}

#endif
