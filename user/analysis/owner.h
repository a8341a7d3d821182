/* SPDX-License-Identifier: GPL-2.0 */
/* On whose behalf each sample ran. */
#ifndef KPROF_ANALYSIS_OWNER_H
#define KPROF_ANALYSIS_OWNER_H

#include "analysis/subsystem.h"

/* The name lasts as long as the owners, the profile and the rules. */
struct owner {
	const char *name;
	bool is_process;
};

/* Start from a zeroed one with its classifier, which must outlive it. */
struct owners {
	struct classifier *classifier;
	bool ready;
	struct intern built_in; /* the names of drivers that the rules do not know */
	const char *
		*drivers; /* by function: one of those, "" for none, or NULL until it is asked */
	struct intern lines;
	VEC(const char *) line_owners; /* by index in lines; NULL for none, or for several */
};

void owners_free(struct owners *owners);

struct owner owner_of_sample(struct owners *owners, const struct sample *sample);

/* The callback is a location, or NO_INDEX for a kind of IPI. */
const char *owner_of_work(struct owners *owners, enum kprof_work work, uint32_t callback);

#endif
