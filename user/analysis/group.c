// SPDX-License-Identifier: GPL-2.0
/* Sums the selected samples into groups, and ranks those. */
#include "analysis/group.h"

#include <string.h>

#include "base/alloc.h"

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

static void add_sample(struct grouping *grouping, struct labels *labels,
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
			 (struct group){ .values = grouping->tuples.keys.items[index].bytes });
	group = &grouping->groups.items[index];
	amount_add(&group->amount, sample_amount(&grouping->selection, sample));
	if (grouping->cpus.count)
		add_to_cpu(grouping, group, sample);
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

	*grouping = (struct grouping){ .labels = labels, .query = query };
	selection_build(&grouping->selection, labels, query, ALL_KEYS);
	if (query->per_cpu)
		list_cpus(grouping, labels->series);
	for (size_t i = 0; i < labels->series->count; i++)
		if (grouping->selection.chosen[i])
			add_sample(grouping, labels, &labels->series->items[i]);
	if (grouping->groups.count)
		qsort_r(grouping->groups.items, grouping->groups.count, sizeof(struct group),
			compare_groups, grouping);
	mark_ambiguous(grouping);
}

void grouping_free(struct grouping *grouping)
{
	vec_for_each(group, &grouping->groups)
		free(group->per_cpu);
	vec_free(&grouping->groups);
	vec_free(&grouping->cpus);
	intern_free(&grouping->tuples);
	selection_free(&grouping->selection);
}
