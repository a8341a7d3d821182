/* SPDX-License-Identifier: GPL-2.0 */
/* Which function a wait belongs to. */
#ifndef KPROF_CAPTURE_WAITER_H
#define KPROF_CAPTURE_WAITER_H

#include "profile/profile.h"

/* Makes the function that waited the innermost frame and, without stacks, the only one. */
void trim_to_waiter(const struct profile *snapshot, struct sample *wait);

#endif
