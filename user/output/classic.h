/* SPDX-License-Identifier: GPL-2.0 */
/* The table that readprofile prints. */
#ifndef KPROF_OUTPUT_CLASSIC_H
#define KPROF_OUTPUT_CLASSIC_H

#include <stdio.h>

#include "profile/profile.h"

struct classic_style {
	bool all; /* functions with no samples too */
	bool bins; /* each function's counters, in place of its row */
	bool counters; /* each function's counters, under its row */
	bool verbose; /* addresses */
};

/* readprofile -b -v prints a total for every function, even without -a. */
static inline bool classic_lists_unsampled(const struct classic_style *style)
{
	return style->all || (style->bins && style->verbose);
}

/* The caller checks the stream for errors. */
void print_classic(FILE *out, const struct profile *profile, const struct classic_style *style);

#endif
