/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bounds a profile's size, and keeps every count. It joins the runs of each boot, then the rarest
 * tasks by name, and merges the rarest stacks into shorter forms: without the instruction, then with
 * fewer callers, and then with no address. The last resort is fewer slices of time.
 */
#ifndef KPROF_PROFILE_SHRINK_H
#define KPROF_PROFILE_SHRINK_H

#include "profile/builder.h"

/* At least what the profile takes in memory or in a file, given the sum of its entries' depths. */
uint64_t profile_weight(const struct profile *profile, uint64_t entry_frames);
uint64_t profile_entry_frames(const struct profile *profile);

/*
 * Frees the profile, and makes a builder of what is left of it. That weighs no more than the goal,
 * unless its runs alone do. Its indices are all new, but each run's kernel images come first.
 */
void profile_shrink(struct profile *profile, uint64_t goal, struct builder *result);

#endif
