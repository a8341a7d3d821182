/* SPDX-License-Identifier: GPL-2.0 */
/* Where threads waited. A profile has their stacks whole, from inside the scheduler. */
#ifndef KPROF_ANALYSIS_WAITER_H
#define KPROF_ANALYSIS_WAITER_H

#include "profile/profile.h"

/* The wait, less the frames of the scheduler and its primitives. Without stacks, one frame is left. */
struct sample trim_to_waiter(const struct profile *profile, const struct sample *wait);

/* The trimmed waits off the CPU, in microseconds. The caller frees it with vec_free(). */
struct series time_off_cpu(const struct profile *profile);

#endif
