/* SPDX-License-Identifier: GPL-2.0 */
/* What late samples say. Each of these gives a warning that the caller frees, or NULL. */
#ifndef KPROF_ANALYSIS_MASKED_H
#define KPROF_ANALYSIS_MASKED_H

#include "profile/profile.h"

/* How long interrupts were off where the source cannot see, where that ended, and what can. */
char *masked_warning(const struct profile *profile);

/* That the sender of the NMIs was held off, which biases what the other CPUs show. */
char *sender_warning(const struct profile *profile);

#endif
