/* SPDX-License-Identifier: GPL-2.0 */
/* Who asks for each IPI. */
#ifndef KPROF_ANALYSIS_SENDERS_H
#define KPROF_ANALYSIS_SENDERS_H

#include "profile/profile.h"

/* One sender of one IPI on one CPU of one host, over all runs and loads of its module. */
struct sender_row {
	const char *host;
	enum kprof_work work;
	uint32_t callback; /* a location, or NO_INDEX */
	const char *label; /* of the callback, or "" */
	const char *sender;
	uint32_t cpu;
	uint64_t count;
};

struct sender_table {
	VEC(struct sender_row) rows; /* the most IPIs first */
	struct intern strings, ipis;
	VEC(const char *) chiefs; /* by index in ipis */
};

/* Points into the profile. */
void sender_table_build(struct sender_table *table, const struct profile *profile);
void sender_table_free(struct sender_table *table);

/* Who sends the most of that IPI, over all CPUs; or "". The label is as location_label() gives it. */
const char *chief_sender(struct sender_table *table, const char *host, enum kprof_work work,
			 const char *label);

#endif
