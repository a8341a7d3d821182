/* SPDX-License-Identifier: GPL-2.0 */
/* Compares profiles whose parts are numbered differently. */
#ifndef KPROF_UNIT_TALLY_H
#define KPROF_UNIT_TALLY_H

#include "profile/profile.h"

enum tally_detail {
	TALLY_PLACE, /* CPU, context, kind, IRQ, system call, state, lock name and type of party */
	TALLY_FUNCTION, /* and the process's and innermost function's names */
	TALLY_ALL, /* and the thread, and every frame's name and address */
};

/* A hash of the counts and lengths of every series, as grouped in that detail. */
uint64_t tally(const struct profile *profile, enum tally_detail detail);

#endif
