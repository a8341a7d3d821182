/* SPDX-License-Identifier: GPL-2.0 */
/* Random profiles, for unit tests and to seed the fuzzer. One seed always gives the same runs. */
#ifndef KPROF_UNIT_SAVED_RANDOM_H
#define KPROF_UNIT_SAVED_RANDOM_H

#include "profile/profile.h"

#define RANDOM_SLICES 4
#define RANDOM_SLICE_NS 1000

/* The caller frees the profile. */
void random_profile(struct profile *profile, long seed, int runs);
void add_random_runs(struct profile *profile, long seed, int count);

#endif
