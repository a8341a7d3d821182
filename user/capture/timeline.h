/* SPDX-License-Identifier: GPL-2.0 */
/* A run's timeline, which has a fixed number of bins however long the run is. */
#ifndef KPROF_CAPTURE_TIMELINE_H
#define KPROF_CAPTURE_TIMELINE_H

#include "profile/profile.h"

/* Adds a later snapshot's moments. The first call with any sets *origin, for the others. */
void timeline_extend(struct run *run, const struct run *snapshot, uint32_t *origin);

#endif
