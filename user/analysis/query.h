/* SPDX-License-Identifier: GPL-2.0 */
/* What --by and --where ask for, and the samples that it selects. */
#ifndef KPROF_ANALYSIS_QUERY_H
#define KPROF_ANALYSIS_QUERY_H

#include "analysis/keys.h"
#include "profile/stalls.h"

#define KEY_BIT(key) (1U << (key))
#define ALL_KEYS (KEY_BIT(NR_KEYS) - 1)

struct condition {
	enum key key;
	bool negated;
	const char *glob;
};

/* A zeroed query has no keys, and selects every sample. */
struct query {
	enum key keys[NR_KEYS];
	size_t nr_keys;
	VEC(struct condition) conditions;
	bool per_cpu;
	bool relative; /* shares are of what the conditions select */
	bool busy; /* idle samples and idle sleep are left out, of the whole too */
};

/* Takes KEY,KEY... */
struct error *query_add_keys(struct query *query, const char *list) MUST_CHECK;

/* Takes KEY=GLOB or KEY!=GLOB. The text must outlive the query. */
struct error *query_add_condition(struct query *query, const char *text) MUST_CHECK;

bool query_groups_by(const struct query *query, enum key key);
bool query_filters_by(const struct query *query, enum key key);
bool query_uses(const struct query *query, enum key key); /* in either way */
void query_free(struct query *query);

/*
 * Whether each value that the key has so far meets the conditions on that key: any one of
 * the = conditions, and all of the != ones. The caller frees the array.
 */
bool *query_judge(const struct query *query, const struct labels *labels, enum key key);

struct amount {
	uint64_t samples;
	double weight; /* what shares are made of: time, or events */
};

static inline void amount_add(struct amount *to, struct amount more)
{
	to->samples += more.samples;
	to->weight += more.weight;
}

struct selection {
	const struct profile *profile;
	bool *chosen; /* by sample */
	double *weights; /* of one period, by run */
	bool weighted; /* the runs' periods differ */
	bool mixed; /* the runs count different things, so each sample weighs the same */
	struct amount all, matched;
	double whole; /* the weight that shares are of */
	double weight_ns; /* what a weight of 1 stands for, if that is time */
};

/* Applies the conditions on the keys in a mask of KEY_BIT()s. */
void selection_build(struct selection *selection, struct labels *labels, const struct query *query,
		     unsigned int keys);
void selection_free(struct selection *selection);

/*
 * Takes idle sleep that no condition asks for out of a series of waits, unless it has nothing else.
 * Returns how much that was.
 */
uint64_t leave_out_idle_sleep(struct series *waits, struct labels *labels,
			      const struct query *query);

/* Of each of its counts. */
static inline double sample_weight(const struct selection *selection, const struct sample *sample)
{
	return selection->weights[sample->run] * sample_periods(selection->profile, sample);
}

static inline struct amount sample_amount(const struct selection *selection,
					  const struct sample *sample)
{
	return (struct amount){ sample->count, sample->count * sample_weight(selection, sample) };
}

/* Its percentage of all samples, selected or not, unless the query is relative. */
static inline double selection_share(const struct selection *selection, struct amount amount)
{
	return percent(amount.weight, selection->whole);
}

#endif
