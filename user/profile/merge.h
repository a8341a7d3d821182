/* SPDX-License-Identifier: GPL-2.0 */
/* Joins profiles. Each run stays apart, with its own host, rate and addresses. */
#ifndef KPROF_PROFILE_MERGE_H
#define KPROF_PROFILE_MERGE_H

#include "base/error.h"
#include "profile/profile.h"

/*
 * Appends a copy of all of from, so its run n becomes the old to->runs.count + n. to may be
 * fresh from profile_init(). Nothing is checked: this suits a comparison of a run with itself.
 */
void profile_append(struct profile *to, const struct profile *from);

/* Fails if a sample of one is not the same thing as a sample of the other, such as time. */
struct error *profile_check_units(const struct profile *a, const struct profile *b) MUST_CHECK;

/* Appends, unless a sum of the two would be wrong. A failure changes nothing. */
struct error *profile_merge(struct profile *to, const struct profile *from) MUST_CHECK;

struct run_id run_id_of(const struct run *run);

#endif
