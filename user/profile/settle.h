/* SPDX-License-Identifier: GPL-2.0 */
/* Joins the parts of waits that spanned drains. */
#ifndef KPROF_PROFILE_SETTLE_H
#define KPROF_PROFILE_SETTLE_H

#include "profile/profile.h"

/*
 * A wait that is under way at a drain has no waker yet, and its time goes into an entry with none.
 * This moves that time to the entry in which the wait ended, which has it as earlier_ns.
 */
void profile_settle_waits(struct profile *profile);

#endif
