/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recorder has one entry for all of a kernel function's instructions, marked SAMPLE_BY_OFFSET, and
 * counts each instruction in profile.offsets. That is far cheaper than an entry for each.
 */
#ifndef KPROF_PROFILE_OFFSETS_H
#define KPROF_PROFILE_OFFSETS_H

#include "profile/profile.h"

/* Replaces those entries with one for each instruction, as analysis needs them. Each has a stack. */
void profile_apply_offsets(struct profile *profile);

#endif
