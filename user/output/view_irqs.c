// SPDX-License-Identifier: GPL-2.0
/* The table of kprof irq. */
#include "base/macros.h"
#include "output/views.h"

void view_irqs(struct table *table, const struct profile *profile, const struct irq_table *irqs)
{
	const struct column columns[] = {
		{ "host", profile_has_hosts(profile) ? "HOST" : NULL, COLUMN_TEXT },
		{ "type", "TYPE", COLUMN_TEXT },
		{ "irq", "IRQ", COLUMN_TEXT },
		{ "name", "NAME", COLUMN_TEXT },
		{ "handler", "HANDLER", COLUMN_TEXT },
		{ "cpu", "CPU", COLUMN_TEXT },
		{ "count", "COUNT", COLUMN_COUNT },
		{ "total_ns", "TOTAL", COLUMN_NANOSECONDS },
		{ "percent", "OF CPU", COLUMN_PERCENT },
		{ "p99_ns", "P99", COLUMN_NANOSECONDS },
		{ "max_ns", "MAX", COLUMN_NANOSECONDS },
		{ "alone", NULL, COLUMN_FLAG },
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vec_for_each(row, &irqs->rows) {
		table_add_text(table, row->host);
		table_add_text(table, irq_type_name(row->stat.type));
		table_add_id(table, row->stat.irq);
		table_add_text(table, row->stat.name);
		table_add_text(table, row->handler);
		table_add_id(table, row->stat.cpu);
		table_add_count(table, row->stat.count);
		table_add_count(table, row->stat.total_ns);
		table_add_number(table, row->percent);
		table_add_count(table, row->p99_ns);
		table_add_count(table, row->stat.max_ns);
		table_add_flag(table, row->alone);
	}
}
