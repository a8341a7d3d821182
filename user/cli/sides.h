/* SPDX-License-Identifier: GPL-2.0 */
/* The two sets of profiles that diff and explain compare. */
#ifndef KPROF_CLI_SIDES_H
#define KPROF_CLI_SIDES_H

#include <jansson.h>

#include "analysis/diff_setup.h"
#include "analysis/per.h"
#include "cli/options.h"

#define SIDE_OPTIONS OPT_VS, OPT_TIME, OPT_TIME_A, OPT_TIME_B, OPT_CPUS_A, OPT_CPUS_B, OPT_PER

struct member {
	const char *path;
	enum side side;
	const char *map; /* the one that fits, or NULL */
	struct profile profile;
	double units; /* of work, once they are counted */
};

/* A zeroed one is empty. */
struct sides {
	VEC(struct member) members; /* those of A first */
	struct setup setup;
	struct per per;
	bool has_unit;
	double throughput[NR_SIDES]; /* units a second, as the mean of the files */
};

/* Whether the flags make two sides of one file. */
bool options_split_a_file(const struct options *options);

/* Loads, narrows and names them, and logs their audits. Each must have that series. */
struct error *sides_read(struct sides *sides, const struct options *options,
			 enum series_id series) MUST_CHECK;

/* By the unit of --per; or without that, by the busiest if it may choose, and else by none. */
struct error *sides_count_units(struct sides *sides, const struct options *options,
				bool choose) MUST_CHECK;

/* What differs in how they were taken, and their throughput. The caller owns the result: an array of lines. */
json_t *sides_notes(const struct sides *sides);

/* The meta of JSON output. The caller owns it. */
json_t *sides_meta(const struct sides *sides);

void sides_free(struct sides *sides);

#endif
