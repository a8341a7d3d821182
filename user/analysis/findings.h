/* SPDX-License-Identifier: GPL-2.0 */
/* What is wrong in a profile, what holds its load back, and what a fuller recording would add. */
#ifndef KPROF_ANALYSIS_FINDINGS_H
#define KPROF_ANALYSIS_FINDINGS_H

#include "analysis/keys.h"

/* Its text says only what was measured. */
struct finding {
	const char *kind;
	char *text;
	const char *next; /* a subcommand and its flags, to run on the same file */
};

/* It owns its strings, which are not yet safe for a terminal. */
struct findings {
	VEC(struct finding) all;
	char *limit;
	char *more; /* the flags that would tell more, and why; or NULL */
};

void findings_build(struct findings *findings, struct labels *labels);
void findings_free(struct findings *findings);

#endif
