/* SPDX-License-Identifier: GPL-2.0 */
/* Where threads waited. A profile has their stacks whole, from inside the scheduler or a probe. */
#ifndef KPROF_ANALYSIS_WAITER_H
#define KPROF_ANALYSIS_WAITER_H

#include "profile/profile.h"

/*
 * The wait, less the frames of the scheduler and its primitives. Those of a lock stay, and the flags
 * get its type. Without stacks, only the function that asked is left.
 */
struct sample trim_to_waiter(const struct profile *profile, const struct sample *wait);

/*
 * The trimmed entries of SERIES_WAITS that are off the CPU, in microseconds; or those of
 * SERIES_LOCKS, in nanoseconds. The caller frees it with vec_free().
 */
struct series waiting_time(const struct profile *profile, enum series_id id);

/* For each entry of the profile's series, its index in that one, or NO_INDEX. The caller frees them. */
uint32_t *waiting_indices(const struct profile *profile, enum series_id id);

/*
 * A flag for each task, set if its sleep is only for lack of work: a kernel thread, the recorder, or
 * a thread that never ran. The caller frees them.
 */
bool *find_idle_tasks(const struct profile *profile);

static inline bool is_idle_sleep(const bool *idle_tasks, const struct sample *wait)
{
	return wait->wait == WAIT_SLEEP && idle_tasks[wait->task] &&
	       !(wait->flags >> SAMPLE_LOCK_SHIFT);
}

/* A sample of the idle loop, or idle sleep. */
static inline bool is_idle_entry(const bool *idle_tasks, const struct sample *entry)
{
	return entry->wait ? is_idle_sleep(idle_tasks, entry) :
			     entry->context == KPROF_CONTEXT_IDLE;
}

#endif
