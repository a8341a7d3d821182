/* SPDX-License-Identifier: GPL-2.0 */
/* Functions whose bounds are known, but not their names. */
#ifndef KPROF_PROFILE_UNNAMED_H
#define KPROF_PROFILE_UNNAMED_H

#include "base/text.h"

/* A function that has no symbol is called this, and then its link-time address in hex. */
#define UNNAMED_PREFIX "unknown+0x"

static inline bool is_unnamed(const char *function)
{
	return starts_with(function, UNNAMED_PREFIX);
}

#endif
