// SPDX-License-Identifier: GPL-2.0
/* Sums the selected samples into groups, and ranks those. */
#include "analysis/group.h"

#include <string.h>

#include "base/alloc.h"
#include "profile/lengths.h"

static int compare_cpus(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Of all samples, so that a filter does not change the columns. */
static void list_cpus(struct grouping *grouping, const struct series *series)
{
	struct intern seen = {};

	vec_for_each(sample, series)
		if (sample->cpu != NO_INDEX &&
		    intern_bytes(&seen, &sample->cpu, sizeof(sample->cpu)) == grouping->cpus.count)
			vec_push(&grouping->cpus, sample->cpu);
	vec_sort(&grouping->cpus, compare_cpus);
	intern_free(&seen);
}

static void add_to_cpu(const struct grouping *grouping, struct group *group,
		       const struct sample *sample)
{
	const uint32_t *cpu = bsearch(&sample->cpu, grouping->cpus.items, grouping->cpus.count,
				      sizeof(*cpu), compare_cpus);

	if (!group->per_cpu)
		group->per_cpu = xcalloc(grouping->cpus.count, sizeof(*group->per_cpu));
	if (cpu)
		group->per_cpu[cpu - grouping->cpus.items] += sample->count;
}

/* A sleep and the delay after its wake-up are one wait, unless states are told apart. */
static void add_lengths(const struct grouping *grouping, struct group *group,
			const struct sample *sample)
{
	const struct lengths *lengths = lengths_of(grouping->labels->profile, sample);

	if (sample->wait == WAIT_RUNNABLE && sample->link &&
	    !query_uses(grouping->query, KEY_STATE))
		group->lengths.max_ns = MAX(group->lengths.max_ns, lengths->max_ns);
	else
		lengths_add(&group->lengths, lengths);
}

/* Returns the number of its tuple. */
static uint32_t add_sample(struct grouping *grouping, struct labels *labels,
			   const struct sample *sample)
{
	const struct query *query = grouping->query;
	uint32_t values[NR_KEYS] = {}, index;
	struct group *group;

	for (size_t i = 0; i < query->nr_keys; i++)
		values[i] = label_sample(labels, query->keys[i], sample);
	index = intern_bytes(&grouping->tuples, values, query->nr_keys * sizeof(*values));
	if (index == grouping->groups.count)
		vec_push(&grouping->groups,
			 (struct group){ .values = grouping->tuples.keys.items[index].bytes,
					 .first = sample,
					 .tuple = index });
	group = &grouping->groups.items[index];
	amount_add(&group->amount, sample_amount(&grouping->selection, sample));
	if (sample->lengths)
		add_lengths(grouping, group, sample);
	if (grouping->cpus.count)
		add_to_cpu(grouping, group, sample);
	return index;
}

static int compare_groups(const void *left, const void *right, void *context)
{
	const struct grouping *grouping = context;
	const struct group *a = left, *b = right;
	int order = COMPARE(b->amount.weight, a->amount.weight);

	for (size_t i = 0; !order && i < grouping->query->nr_keys; i++)
		if (a->values[i] != b->values[i])
			order = strverscmp(group_value(grouping, a, i).text,
					   group_value(grouping, b, i).text);
	for (size_t i = 0; !order && i < grouping->query->nr_keys; i++)
		order = COMPARE(a->values[i], b->values[i]);
	return order;
}

static void mark_ambiguous(struct grouping *grouping)
{
	size_t nr_keys = grouping->query->nr_keys;
	VEC(struct group *) firsts = {};
	struct intern readings = {};

	vec_for_each(group, &grouping->groups) {
		const char *texts[NR_KEYS] = {};
		uint32_t index;

		for (size_t i = 0; i < nr_keys; i++)
			texts[i] = group_value(grouping, group, i).text;
		index = intern_bytes(&readings, texts, nr_keys * sizeof(*texts));
		if (index < firsts.count)
			group->ambiguous = firsts.items[index]->ambiguous = true;
		else
			vec_push(&firsts, group);
	}
	vec_free(&firsts);
	intern_free(&readings);
}

void grouping_build(struct grouping *grouping, struct labels *labels, const struct query *query)
{
	*grouping = (struct grouping){ .labels = labels,
				       .query = query,
				       .tuple_of = no_indices(labels->series->count) };
	selection_build(&grouping->selection, labels, query, ALL_KEYS);
	if (query->per_cpu)
		list_cpus(grouping, labels->series);
	for (size_t i = 0; i < labels->series->count; i++)
		if (grouping->selection.chosen[i])
			grouping->tuple_of[i] =
				add_sample(grouping, labels, &labels->series->items[i]);
	if (grouping->groups.count)
		qsort_r(grouping->groups.items, grouping->groups.count, sizeof(struct group),
			compare_groups, grouping);
	mark_ambiguous(grouping);
}

void grouping_put_delays_first(struct grouping *grouping)
{
	struct group *groups = grouping->groups.items;
	size_t delays = 0;

	for (size_t i = 0; i < grouping->groups.count; i++) {
		struct group group = groups[i];

		if (selection_share(&grouping->selection, group.amount) < 1)
			break;
		if (group.first->wait == WAIT_SLEEP && !(group.first->flags >> SAMPLE_LOCK_SHIFT))
			continue;
		memmove(groups + delays + 1, groups + delays, (i - delays) * sizeof(group));
		groups[delays++] = group;
	}
}

void grouping_free(struct grouping *grouping)
{
	vec_for_each(group, &grouping->groups) {
		free(group->per_cpu);
		vec_free(&group->lengths.buckets);
	}
	vec_free(&grouping->groups);
	vec_free(&grouping->cpus);
	intern_free(&grouping->tuples);
	free(grouping->tuple_of);
	selection_free(&grouping->selection);
}
