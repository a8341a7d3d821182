/* SPDX-License-Identifier: GPL-2.0 */
/* Sums samples by any combination of keys. */
#ifndef KPROF_ANALYSIS_GROUP_H
#define KPROF_ANALYSIS_GROUP_H

#include "analysis/query.h"

struct group {
	const uint32_t *values; /* one for each of the query's keys */
	struct amount amount;
	uint64_t *per_cpu; /* samples on each of grouping.cpus */
	struct lengths lengths; /* of its waits */
	const struct sample *first;
	uint32_t tuple; /* in grouping.tuples */
	bool ambiguous; /* another group reads the same */
};

/* Each selected sample is in exactly one group. */
struct grouping {
	const struct labels *labels;
	const struct query *query;
	struct selection selection;
	VEC(struct group) groups; /* the largest first */
	VEC(uint32_t) cpus; /* in order; empty unless the query is per CPU */
	struct intern tuples;
	uint32_t *tuple_of; /* by entry of the series; NO_INDEX if it is not selected */
};

/* The labels and the query must outlive the grouping. */
void grouping_build(struct grouping *grouping, struct labels *labels, const struct query *query);
void grouping_free(struct grouping *grouping);

/* For waits by state: brings the rows forward that are not sleep and have at least 1%. */
void grouping_put_delays_first(struct grouping *grouping);

/* The group's value for the query's nth key. */
static inline struct value group_value(const struct grouping *grouping, const struct group *group,
				       size_t nth)
{
	return label_value(grouping->labels, grouping->query->keys[nth], group->values[nth]);
}

#endif
