/* SPDX-License-Identifier: GPL-2.0 */
/* Gives each sample to exactly one subsystem. */
#ifndef KPROF_ANALYSIS_SUBSYSTEM_H
#define KPROF_ANALYSIS_SUBSYSTEM_H

#include "analysis/rules.h"
#include "profile/profile.h"

/* What the rules say of some code. */
struct verdict {
	const char *row; /* or NULL */
	enum rule_role role;
	bool decided;
	bool helper;
	bool entry;
	bool nameless; /* kernel code that may be anything, an entry too */
	bool user;
};

struct classifier {
	const struct profile *profile;
	const struct rules *rules;
	struct verdict *verdicts; /* by function, and then by image for code with no name */
};

/* The profile and the rules must outlive the classifier. */
void classifier_init(struct classifier *classifier, const struct profile *profile,
		     const struct rules *rules);
void classifier_free(struct classifier *classifier);

const struct verdict *judge_location(struct classifier *classifier, uint32_t location);

/* Whether the frames beyond that one of the sample's are not what it ran for. */
bool ends_callers(const struct sample *sample, const struct verdict *verdict);

/* The row's name, which lasts as long as the profile and the rules. */
const char *classify_sample(struct classifier *classifier, const struct sample *sample);

#endif
