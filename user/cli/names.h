/* SPDX-License-Identifier: GPL-2.0 */
/* Where a command's function names come from: -m, --symbols and their defaults. */
#ifndef KPROF_CLI_NAMES_H
#define KPROF_CLI_NAMES_H

#include "base/error.h"
#include "profile/profile.h"
#include "symbols/object.h"

/* The caller owns all of it. */
struct name_options {
	const char *map; /* or NULL */
	struct debug_search search;
	bool unsampled; /* list functions with no samples too */
	bool require_names; /* a snapshot with no kernel names is an error, not a warning */
	const char *root; /* what to put before /boot and /proc: "" outside tests */
};

/* Call once for a profile. Notes and warnings go to stderr. */
struct error *name_profile(struct profile *profile, const struct name_options *options) MUST_CHECK;

#endif
