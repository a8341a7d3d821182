/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a run's timeline, in at most TIMELINE_BINS bins. */
#ifndef KPROF_PROFILE_TIMELINE_H
#define KPROF_PROFILE_TIMELINE_H

#include "profile/profile.h"

#define NARROWEST_BIN_NS (UINT64_C(1) << KPROF_MOMENT_SHIFT)

/*
 * A cell for that CPU and that time from the start, to add counts to until the next call.
 * It widens the bins as needed, and may make a second cell for a place.
 */
struct timeline_cell *timeline_cell_at(struct run *run, uint32_t cpu, uint64_t ns);

/* Joins the cells that have the same CPU and bin. */
void timeline_tidy(struct run *run);

/* Adds a snapshot's time bins. origin is the number of the first; it is set if there are none yet. */
void timeline_extend(struct run *run, const struct run *snapshot, uint32_t *origin);

/* Adds the timeline of a run that began that much later. */
void timeline_append(struct run *run, const struct run *later, uint64_t offset_ns);

#endif
