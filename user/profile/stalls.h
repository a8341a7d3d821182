/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts every sample on one basis, elapsed time. A late, charged or idle sample already counts
 * each period that it waited for, a hypervisor's stalls included. Any other counts once, so
 * those share the stalled periods of their CPU.
 */
#ifndef KPROF_PROFILE_STALLS_H
#define KPROF_PROFILE_STALLS_H

#include "profile/profile.h"

/* Missing more of the expected periods than this earns a warning. */
#define MANY_MISSED_PERCENT 5

/* Sets each CPU's exact_busy, before any sample is left out. */
void stalls_count_samples(struct profile *snapshot);

/* How many periods each of the sample's counts stands for: 1 or more. */
double sample_periods(const struct profile *profile, const struct sample *sample);

/* Whether so many periods were missed that plain counts would mislead. */
bool stalls_matter(const struct profile *profile);

/*
 * Stalls come in lumps, and where each lands is chance. A share p of some stretch of CPU time
 * gains a variance of p * (1 - p) times this, over the square of that time in ns.
 */
double stalls_variance(const struct profile *profile);

/* The 95% margin of a share of all the time, both in points. */
double stalls_margin(double variance, double ns, uint64_t samples, double share);

/* For output that has only whole counts: makes each the number of periods that it stands for. */
void stalls_spread(struct profile *profile);

#endif
