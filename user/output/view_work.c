// SPDX-License-Identifier: GPL-2.0
/* Deferred work, and the senders of IPIs, as tables. */
#include "output/view_work.h"

#include "analysis/irqs.h"
#include "analysis/senders.h"

/* The columns that both tables start with. */
static void add_what_columns(struct table *table, const struct profile *profile)
{
	const struct column columns[] = {
		{ "host", profile_has_hosts(profile) ? "HOST" : NULL, COLUMN_TEXT },
		{ "type", "TYPE", COLUMN_TEXT },
		{ "function", "FUNCTION", COLUMN_TEXT },
		{ "owner", "OWNER", COLUMN_TEXT },
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
}

static void add_what(struct table *table, struct labels *labels, const char *host,
		     enum kprof_work work, uint32_t callback)
{
	char *function = work_function(labels->profile, work, callback);

	table_add_text(table, host);
	table_add_text(table, work_type_name(work));
	table_add_text(table, function);
	table_add_text(table, owner_of_work(&labels->owners, work, callback));
	free(function);
}

void view_work(struct table *table, struct labels *labels, size_t limit)
{
	const struct column columns[] = {
		{ "device", "DEVICE", COLUMN_TEXT },
		{ "cpu", "CPU", COLUMN_TEXT },
		{ "count", "COUNT", COLUMN_COUNT },
		{ "total_ns", "TOTAL", COLUMN_NANOSECONDS },
		{ "percent", "OF CPU", COLUMN_PERCENT },
		{ "p99_ns", "P99", COLUMN_NANOSECONDS },
		{ "max_ns", "MAX", COLUMN_NANOSECONDS },
		{ "sender", labels->profile->senders.count ? "CHIEF SENDER" : NULL, COLUMN_TEXT },
		{ "untimed", NULL, COLUMN_COUNT },
		{ "callback", NULL, COLUMN_FLAG },
	};
	struct sender_table senders;
	struct irq_table timed;

	irq_table_build(&timed, labels->profile, TIMINGS_WORK);
	sender_table_build(&senders, labels->profile);
	add_what_columns(table, labels->profile);
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < MIN(limit, timed.rows.count); i++) {
		const struct irq_row *row = &timed.rows.items[i];

		add_what(table, labels, row->host, row->stat.work, row->stat.handler);
		table_add_text(table, row->stat.name);
		table_add_id(table, row->stat.cpu);
		table_add_count(table, row->stat.count);
		table_add_count(table, row->stat.total_ns);
		table_add_number(table, row->percent);
		table_add_count(table, row->p99_ns);
		table_add_count(table, row->stat.max_ns);
		table_add_text(table,
			       chief_sender(&senders, row->host, row->stat.work, row->handler));
		table_add_count(table, row->stat.estimated);
		table_add_flag(table, row->stat.handler != NO_INDEX ||
					      row->stat.work == KPROF_WORK_WAKE_UPS);
	}
	sender_table_free(&senders);
	irq_table_free(&timed);
}

void view_senders(struct table *table, struct labels *labels, size_t limit)
{
	static const struct column columns[] = {
		{ "sender", "SENDER", COLUMN_TEXT },
		{ "cpu", "FROM CPU", COLUMN_TEXT },
		{ "count", "COUNT", COLUMN_COUNT },
	};
	struct sender_table senders;

	sender_table_build(&senders, labels->profile);
	add_what_columns(table, labels->profile);
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < MIN(limit, senders.rows.count); i++) {
		const struct sender_row *row = &senders.rows.items[i];

		add_what(table, labels, row->host, row->work, row->callback);
		table_add_text(table, row->sender);
		table_add_id(table, row->cpu);
		table_add_count(table, row->count);
	}
	sender_table_free(&senders);
}
