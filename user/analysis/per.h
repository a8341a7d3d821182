/* SPDX-License-Identifier: GPL-2.0 */
/* The unit of work that --per divides time by. */
#ifndef KPROF_ANALYSIS_PER_H
#define KPROF_ANALYSIS_PER_H

#include "base/error.h"
#include "profile/profile.h"

enum side {
	SIDE_A,
	SIDE_B,
	NR_SIDES
};

/* After those of enum counter_type. */
enum {
	PER_IRQS = NR_COUNTER_TYPES,
	PER_OPERATIONS,
	PER_SECONDS,
};

struct per {
	unsigned int type;
	const char *name; /* a glob of devices or interrupts, or "" */
	double operations[NR_SIDES];
};

/* The text must outlive the unit. With sides, a number may be given for each. */
struct error *per_parse(struct per *per, const char *text, bool sides) MUST_CHECK;

/* How many of them there were. It fails, and lists what there was, if none. */
struct error *per_count(const struct per *per, const struct profile *profile, enum side side,
			double *count) MUST_CHECK;

/* The busiest that all of them have; failing that, seconds. Its name is the first profile's. */
struct per per_choose(const struct profile *const *profiles, size_t count);

/* Such as "packet". */
const char *per_noun(const struct per *per);

/* As --per takes it, or the plural of the noun. The caller frees it. */
char *per_text(const struct per *per);

double profile_seconds(const struct profile *profile);

#endif
