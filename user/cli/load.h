/* SPDX-License-Identifier: GPL-2.0 */
/* The first steps of every command that reads a profile. */
#ifndef KPROF_CLI_LOAD_H
#define KPROF_CLI_LOAD_H

#include "format/read.h"

/* The running kernel's profile: the device, or else /proc/profile if there is one. */
const char *live_profile_path(void);

/* The path "-" is standard input. The caller frees the profile, after a failure too. */
struct error *load_profile(struct profile *profile, const char *path,
			   enum byte_order order) MUST_CHECK;

/* Of warnings. In full is for kprof status, and for a profile that it could not be given. */
enum detail {
	IN_BRIEF,
	IN_FULL,
};

/* Says on stderr what was read, and why it might be doubted. */
void log_audit(const struct profile *profile, enum detail detail);

/* After log_audit(), for output that has counts and no shares. It acts only if many were missed. */
void count_missed_periods(struct profile *profile);

#endif
