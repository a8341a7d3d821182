// SPDX-License-Identifier: GPL-2.0
/* Locks and latencies as tables. */
#include "output/view_locks.h"

#include "analysis/frames.h"
#include "base/alloc.h"
#include "base/text.h"
#include "profile/lengths.h"
#include "profile/links.h"

#define MOST_HOLDERS 3

/* Those that are known, the longest waited for first. */
struct holders {
	char *list;
	size_t count;
};

/* One for each of the grouping's groups, in the order of its tuples. */
static struct holders *find_holders(struct labels *labels, const struct grouping *grouping)
{
	struct holders *all = xcalloc(grouping->groups.count, sizeof(*all));
	struct query query = *grouping->query;
	struct grouping finer;

	query.keys[query.nr_keys++] = KEY_HOLDER;
	grouping_build(&finer, labels, &query);
	vec_for_each(group, &finer.groups) {
		const char *name = group_value(&finer, group, query.nr_keys - 1).text;
		struct holders *holders = &all[intern_find(&grouping->tuples, group->values,
							   (query.nr_keys - 1) * sizeof(uint32_t))];

		if (strcmp(name, "unknown") && holders->count++ < MOST_HOLDERS)
			append(&holders->list, "%s%s", holders->list ? ", " : "", name);
	}
	for (size_t i = 0; i < grouping->groups.count; i++)
		if (all[i].count > MOST_HOLDERS)
			append(&all[i].list, " and %zu more", all[i].count - MOST_HOLDERS);
	grouping_free(&finer);
	return all;
}

/* Where a lock's holders ran is known for the lock as a whole, and they may not be this row's. */
static const struct sample *holder_sample(const struct labels *labels, const struct group *group,
					  const struct lock_facts *facts, const char *holders)
{
	const struct sample *sample = facts->holder_sample;

	if (!sample || sample->task == NO_INDEX ||
	    lock_spins(link_of(labels->profile, group->first)->lock_type))
		return sample;
	return strstr(holders, labels->profile->tasks.items[sample->task].thread) ? sample : NULL;
}

static void add_instance(struct table *table, struct labels *labels, const struct group *group,
			 const char *holders)
{
	const struct lock_facts *facts = lock_facts(&labels->locks, group->first);
	const struct sample *holder = holder_sample(labels, group, facts, holders);
	const char *name = link_of(labels->profile, group->first)->lock_name;
	uint32_t value = label_sample(labels, KEY_LOCK, group->first);
	char *stack = holder ? label_stack(labels, holder) : xstrdup("");
	char *module = xasprintf("%.*s", strchr(name, ':') ? (int)strcspn(name, ":") : 0, name);

	table_add_text(table, holder ? facts->holder_ran : "");
	table_add_text(table, stack);
	table_add_text(table, module);
	table_add_text(table, label_value(labels, KEY_LOCK, value).which);
	free(module);
	free(stack);
}

static void add_lock_columns(struct table *table, const struct query *query, bool ambiguous)
{
	static const struct column figures[] = {
		{ "wait_ns", "WAITED", COLUMN_NANOSECONDS },
		{ "percent", "PERCENT", COLUMN_PERCENT },
		{ "count", "COUNT", COLUMN_COUNT },
		{ "p99_ns", "P99", COLUMN_NANOSECONDS },
		{ "max_ns", "MAX", COLUMN_NANOSECONDS },
	};
	const struct column instance[] = {
		{ "holder_ran", "HOLDER RAN IN", COLUMN_TEXT },
		{ "holder_stack", NULL, COLUMN_TEXT },
		{ "module", NULL, COLUMN_TEXT },
		{ "address", ambiguous ? "ADDRESS" : NULL, COLUMN_TEXT },
	};

	table_add_columns(table, figures, ARRAY_SIZE(figures));
	for (size_t i = 0; i < query->nr_keys + !query_groups_by(query, KEY_HOLDER); i++) {
		enum key key = i < query->nr_keys ? query->keys[i] : KEY_HOLDER;

		table_add_columns(
			table, &(struct column){ key_name(key), key_heading(key), COLUMN_TEXT }, 1);
	}
	if (query_groups_by(query, KEY_LOCK))
		table_add_columns(table, instance, ARRAY_SIZE(instance));
}

void view_locks(struct table *table, struct labels *labels, const struct grouping *grouping,
		size_t limit)
{
	const struct query *query = grouping->query;
	struct holders *holders =
		query_groups_by(query, KEY_HOLDER) ? NULL : find_holders(labels, grouping);
	size_t count = MIN(limit, grouping->groups.count);
	bool ambiguous = false;

	for (size_t i = 0; i < count; i++)
		ambiguous |= grouping->groups.items[i].ambiguous;
	add_lock_columns(table, query, ambiguous);
	for (size_t i = 0; i < count; i++) {
		const struct group *group = &grouping->groups.items[i];
		uint32_t tuple = intern_find(&grouping->tuples, group->values,
					     query->nr_keys * sizeof(*group->values));
		uint32_t first = label_sample(labels, KEY_HOLDER, group->first);
		const char *holder = holders ? holders[tuple].list ?: "unknown" :
					       label_value(labels, KEY_HOLDER, first).text;

		table_add_count(table, group->amount.samples);
		table_add_number(table, selection_share(&grouping->selection, group->amount));
		table_add_count(table, group->lengths.count);
		table_add_count(table, lengths_p99_ns(&group->lengths));
		table_add_count(table, group->lengths.max_ns);
		for (size_t key = 0; key < query->nr_keys; key++)
			table_add_text(table, group_value(grouping, group, key).text);
		if (holders)
			table_add_text(table, holder);
		if (query_groups_by(query, KEY_LOCK))
			add_instance(table, labels, group, holder);
	}
	for (size_t i = 0; holders && i < grouping->groups.count; i++)
		free(holders[i].list);
	free(holders);
}

char *latency_stack(struct labels *labels, const struct latency *latency)
{
	struct sample stack = { .run = latency->run,
				.frames = latency->frames,
				.depth = latency->depth,
				.flags = latency->flags };
	uint32_t own = scheduler_frames(labels->profile, &stack);

	if (latency->type != KPROF_LATENCY_IRQS_OFF) {
		stack.frames += own;
		stack.depth -= own;
	}
	return label_stack(labels, &stack);
}

void view_latency(struct table *table, struct labels *labels, const struct latency_table *latencies,
		  size_t limit)
{
	const struct column columns[] = {
		{ "host", profile_has_hosts(labels->profile) ? "HOST" : NULL, COLUMN_TEXT },
		{ "max_ns", "MAX", COLUMN_NANOSECONDS },
		{ "bound", "OR MORE", COLUMN_FLAG },
		{ "at", "AT", COLUMN_NUMBER },
		{ "count", "COUNT", COLUMN_COUNT },
		{ "total_ns", "TOTAL", COLUMN_NANOSECONDS },
		{ "cpu", "CPU", COLUMN_TEXT },
		{ "type", "TYPE", COLUMN_TEXT },
		{ "image", "IMAGE", COLUMN_TEXT },
		{ "site", "SITE", COLUMN_TEXT },
		{ "stack", NULL, COLUMN_TEXT },
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < MIN(limit, latencies->rows.count); i++) {
		const struct latency_row *row = &latencies->rows.items[i];
		char *stack = latency_stack(labels, row->worst);

		table_add_text(table, row->host);
		table_add_count(table, row->worst->max_ns);
		table_add_flag(table, row->worst->type == KPROF_LATENCY_IRQS_OFF);
		table_add_number(table, row->worst->at_ns / 1e9);
		table_add_count(table, row->count);
		table_add_count(table, row->total_ns);
		table_add_id(table, row->worst->cpu);
		table_add_text(table, latency_type_name(row->worst->type));
		table_add_text(table, row->image);
		table_add_text(table, row->site);
		table_add_text(table, stack);
		free(stack);
	}
}
