/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the samples that went on locks, IPIs and scheduling from those of the work itself. */
#ifndef KPROF_ANALYSIS_OVERHEAD_H
#define KPROF_ANALYSIS_OVERHEAD_H

#include "analysis/keys.h"

enum cause {
	CAUSE_LOCK,
	CAUSE_IPI,
	CAUSE_SCHEDULING,
	CAUSE_INTERRUPTS,
	CAUSE_SLOWER, /* all other code, until its change is known */
	CAUSE_FASTER,
	CAUSE_ADDED,
	CAUSE_REMOVED,
	CAUSE_OTHER,
	NR_CAUSES
};

const char *cause_name(enum cause cause);

/* Zeroed but for the labels, which must outlive it. */
struct overheads {
	struct labels *labels;
	uint8_t *roles; /* by function */
};

void overheads_free(struct overheads *overheads);

/*
 * One of the first three causes, with what it was in *what, which the caller frees; or
 * CAUSE_SLOWER and NULL.
 */
enum cause overhead_of(struct overheads *overheads, const struct sample *sample, char **what);

#endif
