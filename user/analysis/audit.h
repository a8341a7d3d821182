/* SPDX-License-Identifier: GPL-2.0 */
/* What a profile holds in all, and the reasons to doubt it. */
#ifndef KPROF_ANALYSIS_AUDIT_H
#define KPROF_ANALYSIS_AUDIT_H

#include "profile/profile.h"

/* Missing more of the expected periods than this earns a warning. */
#define AUDIT_MAX_MISSED_PERCENT 5

/* Too few for a share of them to mean anything. */
#define AUDIT_FEW_SAMPLES 50

struct audit {
	uint64_t samples;
	char *summary; /* one line: what was read, and how the time divides */
	VEC(char *) warnings;
};

/* The audit owns its strings. They are not yet safe for a terminal. */
void audit_profile(struct audit *audit, const struct profile *profile);
void audit_free(struct audit *audit);

/* Of a CPU's dropped[] or missed[]. */
uint64_t sum_causes(const uint64_t *counts);

/* One word, or NULL for a cause that this version does not know. */
const char *drop_cause_name(unsigned int cause);
const char *miss_cause_name(unsigned int cause);

#endif
