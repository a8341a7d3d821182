/* SPDX-License-Identifier: GPL-2.0 */
/* What a profile holds in all, and the reasons to doubt it. */
#ifndef KPROF_ANALYSIS_AUDIT_H
#define KPROF_ANALYSIS_AUDIT_H

#include "analysis/wholeness.h"
#include "profile/stalls.h"

struct audit {
	uint64_t samples;
	double ns; /* of CPU time that they stand for; 0 if they stand for events */
	struct wholeness stacks, wait_stacks;
	char *summary; /* one line: what was read, and how the time divides */
	VEC(char *) warnings;
};

/* The audit owns its strings. They are not yet safe for a terminal. */
void audit_profile(struct audit *audit, const struct profile *profile);
void audit_free(struct audit *audit);

/* A warning says what is wrong in its first so many bytes. Then come the details and the remedy. */
size_t warning_brief_length(const char *warning);

/* One word, or NULL for a cause that this version does not know. */
const char *drop_cause_name(unsigned int cause);
const char *miss_cause_name(unsigned int cause);

#endif
