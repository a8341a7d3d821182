/* SPDX-License-Identifier: GPL-2.0 */
/* Narrows a profile in place. */
#ifndef KPROF_ANALYSIS_FILTER_H
#define KPROF_ANALYSIS_FILTER_H

#include "base/cpulist.h"
#include "profile/profile.h"

/* Keeps the samples and audits of those CPUs. Fails if the profile has none of them. */
struct error *filter_cpus(struct profile *profile, const struct cpulist *cpus) MUST_CHECK;

#endif
