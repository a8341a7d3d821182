/* SPDX-License-Identifier: GPL-2.0 */
/* How the profiles of two sides were taken, and what differs in that. */
#ifndef KPROF_ANALYSIS_DIFF_SETUP_H
#define KPROF_ANALYSIS_DIFF_SETUP_H

#include "analysis/diff.h"

/* Such as the kernel's release. Each side has every value that one of its runs had. */
struct setting {
	const char *name;
	VEC(const char *) values[NR_SIDES];
	size_t nr_shared; /* values that both sides have */
};

/* A zeroed one is empty. It owns its strings. */
struct setup {
	VEC(struct setting) settings;
	struct intern names, values, pairs;
	VEC(uint8_t) sides; /* by pair of setting and value: a bit for each side that has it */
};

void setup_add(struct setup *setup, enum side side, const struct profile *profile);
void setup_free(struct setup *setup);

/* False if a side does not know it. */
bool setting_differs(const struct setting *setting);

/* Whether the runs do not all have one source, within a side or across the two. */
bool setup_mixes_sources(const struct setup *setup);

/* The side's values as a list. The caller frees it. */
char *setting_text(const struct setting *setting, enum side side);

#endif
