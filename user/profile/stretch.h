/* SPDX-License-Identifier: GPL-2.0 */
/* Narrows a recording to a stretch of its time. */
#ifndef KPROF_PROFILE_STRETCH_H
#define KPROF_PROFILE_STRETCH_H

#include "base/error.h"
#include "profile/profile.h"

/* Takes FROM-TO, in seconds. Either may be left out. */
struct error *stretch_parse(struct stretch *stretch, const char *text) MUST_CHECK;

/*
 * Each end moves to the nearest edge of a slice, so stretches that meet add up to the whole.
 * profile->stretch then says where they are. A failure changes nothing.
 */
struct error *profile_cut(struct profile *profile, struct stretch stretch) MUST_CHECK;

#endif
