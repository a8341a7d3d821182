// SPDX-License-Identifier: GPL-2.0
/* Joins a profile's handler timings into rows, and works out their shares and percentiles. */
#include "analysis/irqs.h"

#include <string.h>

#include "base/alloc.h"
#include "base/macros.h"

#define ALONE_LOAD_PERCENT 1
#define ALONE_SHARE_PERCENT 95

static uint64_t bucket_start(unsigned int bucket)
{
	return bucket < 8 ? 32 * bucket : (uint64_t)(8 + bucket % 8) << (4 + bucket / 8);
}

static uint64_t p99_ns(const struct irq_stat *stat)
{
	uint64_t above = 0;

	for (unsigned int bucket = KPROF_IRQ_BUCKETS; bucket--;) {
		above += stat->buckets[bucket];
		if (above <= stat->count / 100)
			continue;
		if (bucket == KPROF_IRQ_BUCKETS - 1)
			break;
		return MIN(bucket_start(bucket + 1), stat->max_ns);
	}
	return stat->max_ns;
}

/* Rows of one line sort together, and those to be joined next to each other. */
static int compare_lines(const struct irq_row *a, const struct irq_row *b)
{
	return strcmp(a->host, b->host)			   ?:
		       COMPARE(a->stat.type, b->stat.type) ?:
		       COMPARE(a->stat.irq, b->stat.irq)   ?:
		       strcmp(a->stat.name, b->stat.name)  ?:
							     strcmp(a->handler, b->handler);
}

static int compare_keys(const void *left, const void *right)
{
	const struct irq_row *a = left, *b = right;

	return compare_lines(a, b) ?: COMPARE(a->stat.cpu, b->stat.cpu);
}

static int compare_time(const void *left, const void *right)
{
	const struct irq_row *a = left, *b = right;

	return COMPARE(b->stat.total_ns, a->stat.total_ns) ?: compare_keys(a, b);
}

static void join_equal_rows(struct irq_table *table)
{
	size_t kept = 0;

	vec_for_each(row, &table->rows) {
		if (kept && !compare_keys(&table->rows.items[kept - 1], row)) {
			irq_stat_add(&table->rows.items[kept - 1].stat, &row->stat);
			free(row->handler);
		} else {
			table->rows.items[kept++] = *row;
		}
	}
	table->rows.count = kept;
}

static void finish_row(struct irq_row *row, const struct profile *profile, uint64_t line_ns)
{
	uint64_t active_ns = 0;
	bool other_cpus = false;

	vec_for_each(run, &profile->runs) {
		const struct cpu_audit *cpu = run_find_cpu(run, row->stat.cpu);

		if (run->host == row->host && cpu) {
			active_ns += cpu->active_ns;
			other_cpus |= run->cpus.count > 1;
		}
	}
	row->percent = percent(row->stat.total_ns, active_ns);
	row->p99_ns = p99_ns(&row->stat);
	row->alone = other_cpus && row->stat.type != KPROF_IRQ_SOFT &&
		     row->percent >= ALONE_LOAD_PERCENT &&
		     percent(row->stat.total_ns, line_ns) >= ALONE_SHARE_PERCENT;
}

void irq_table_build(struct irq_table *table, const struct profile *profile)
{
	*table = (struct irq_table){};
	vec_for_each(stat, &profile->irqs) {
		struct irq_row row = { .stat = *stat, .host = profile->runs.items[stat->run].host };

		row.handler = stat->handler == NO_INDEX ? xstrdup("") :
							  location_label(profile, stat->handler);
		vec_push(&table->rows, row);
	}
	vec_sort(&table->rows, compare_keys);
	join_equal_rows(table);

	for (size_t first = 0, end; first < table->rows.count; first = end) {
		struct irq_row *rows = table->rows.items;
		uint64_t line_ns = 0;

		for (end = first;
		     end < table->rows.count && !compare_lines(&rows[first], &rows[end]); end++)
			line_ns += rows[end].stat.total_ns;
		for (size_t i = first; i < end; i++)
			finish_row(&rows[i], profile, line_ns);
	}
	vec_sort(&table->rows, compare_time);
}

void irq_table_free(struct irq_table *table)
{
	vec_for_each(row, &table->rows)
		free(row->handler);
	vec_free(&table->rows);
}
