// SPDX-License-Identifier: GPL-2.0
/* Joins a profile's senders into rows, and finds the chief one of each IPI. */
#include "analysis/senders.h"

#include "base/alloc.h"
#include "base/macros.h"

static const char *keep_label(struct sender_table *table, const struct profile *profile,
			      uint32_t location, const char *otherwise)
{
	char *label = location == NO_INDEX ? xstrdup(otherwise) : location_label(profile, location);
	const char *kept = intern_string(&table->strings, label);

	free(label);
	return kept;
}

/* "" if it is new. Valid until the next call. */
static const char **chief_of(struct sender_table *table, const char *host, enum kprof_work work,
			     const char *label)
{
	const uintptr_t key[] = { (uintptr_t)host, work,
				  (uintptr_t)intern_string(&table->strings, label) };
	uint32_t index = intern_bytes(&table->ipis, key, sizeof(key));

	if (index == table->chiefs.count)
		vec_push(&table->chiefs, "");
	return &table->chiefs.items[index];
}

static int compare_rows(const void *left, const void *right)
{
	const struct sender_row *a = left, *b = right;
	int order = COMPARE(b->count, a->count) ?: strcmp(a->host, b->host);

	order = order ?: COMPARE(a->work, b->work);
	order = order ?: strcmp(a->label, b->label);
	order = order ?: strcmp(a->sender, b->sender);
	return order ?: COMPARE(a->cpu, b->cpu);
}

static void list_rows(struct sender_table *table, const struct profile *profile, bool by_cpu)
{
	struct intern seen = {};

	table->rows.count = 0;
	vec_for_each(each, &profile->senders) {
		const struct sender_row row = {
			.host = profile->runs.items[each->run].host,
			.work = each->work,
			.callback = each->callback,
			.label = keep_label(table, profile, each->callback, ""),
			.sender = keep_label(table, profile, each->serving, each->name),
			.cpu = by_cpu ? each->cpu : 0,
		};
		const uintptr_t key[] = { (uintptr_t)row.host, row.work, (uintptr_t)row.label,
					  (uintptr_t)row.sender, row.cpu };
		uint32_t index = intern_bytes(&seen, key, sizeof(key));

		if (index == table->rows.count)
			vec_push(&table->rows, row);
		table->rows.items[index].count += each->count;
	}
	vec_sort(&table->rows, compare_rows);
	intern_free(&seen);
}

void sender_table_build(struct sender_table *table, const struct profile *profile)
{
	*table = (struct sender_table){};
	list_rows(table, profile, false);
	vec_for_each(row, &table->rows) {
		const char **chief = chief_of(table, row->host, row->work, row->label);

		*chief = **chief ? *chief : row->sender;
	}
	list_rows(table, profile, true);
}

void sender_table_free(struct sender_table *table)
{
	vec_free(&table->rows);
	vec_free(&table->chiefs);
	intern_free(&table->strings);
	intern_free(&table->ipis);
}

const char *chief_sender(struct sender_table *table, const char *host, enum kprof_work work,
			 const char *label)
{
	return *chief_of(table, host, work, label);
}
