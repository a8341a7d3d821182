/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own frames at the top of a wait's stack. What called those says more. */
#ifndef KPROF_ANALYSIS_FRAMES_H
#define KPROF_ANALYSIS_FRAMES_H

#include "profile/profile.h"

/* How many of the innermost are of the scheduler and its primitives, or of a probe. */
uint32_t scheduler_frames(const struct profile *profile, const struct sample *entry);

/* How many of the innermost are of a lock's functions. type may be NULL; it gets what they show. */
uint32_t lock_frames(const struct profile *profile, const struct sample *entry,
		     enum kprof_lock *type);

#endif
