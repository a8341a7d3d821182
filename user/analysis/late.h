/* SPDX-License-Identifier: GPL-2.0 */
/* Late samples whose time was not spent in the function that turned interrupts back on. */
#ifndef KPROF_ANALYSIS_LATE_H
#define KPROF_ANALYSIS_LATE_H

#include "profile/profile.h"

/* What to call such a sample, in place of its function. NULL for any other. */
const char *late_name(const struct profile *profile, const struct sample *sample);

/* The same for the location at which a section with interrupts off ended. */
const char *section_name(const struct profile *profile, uint32_t location);

#endif
