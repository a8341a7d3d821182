/* SPDX-License-Identifier: GPL-2.0 */
/* A run's timeline, which has a fixed number of bins however long the run is. */
#ifndef KPROF_CAPTURE_TIMELINE_H
#define KPROF_CAPTURE_TIMELINE_H

#include "profile/profile.h"

/* Adds the moments of a snapshot that begins where the run's duration ends. */
void timeline_extend(struct run *run, const struct run *snapshot);

#endif
