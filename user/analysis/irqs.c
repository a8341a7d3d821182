// SPDX-License-Identifier: GPL-2.0
/* Joins a profile's handler timings into rows, and works out their shares and percentiles. */
#include "analysis/irqs.h"

#include <string.h>

#include "base/alloc.h"
#include "base/macros.h"
#include "profile/lengths.h"

#define ALONE_LOAD_PERCENT 1
#define ALONE_SHARE_PERCENT 95

/* One CPU of one host, over all runs. */
struct host_cpu {
	uint64_t active_ns;
	bool has_others;
};

struct host_cpus {
	struct intern keys;
	VEC(struct host_cpu) all;
};

static uint64_t p99_ns(const struct irq_stat *stat, uint64_t timed)
{
	uint64_t above = 0;

	for (unsigned int bucket = KPROF_IRQ_BUCKETS; bucket--;) {
		above += stat->buckets[bucket];
		if (above <= timed / 100)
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

/* Zeroed if it is new. Valid until the next call. */
static struct host_cpu *find_host_cpu(struct host_cpus *cpus, const char *host, uint32_t cpu)
{
	uintptr_t key[] = { (uintptr_t)host, cpu };
	uint32_t index = intern_bytes(&cpus->keys, key, sizeof(key));

	if (index == cpus->all.count)
		vec_push(&cpus->all, (struct host_cpu){});
	return &cpus->all.items[index];
}

static void sum_host_cpus(struct host_cpus *cpus, const struct profile *profile)
{
	vec_for_each(run, &profile->runs) {
		vec_for_each(audit, &run->cpus) {
			struct host_cpu *cpu = find_host_cpu(cpus, run->host, audit->cpu);

			cpu->active_ns += audit->active_ns;
			cpu->has_others |= run->cpus.count > 1;
		}
	}
}

static void finish_row(struct irq_row *row, struct host_cpus *cpus, enum timings_id id,
		       uint64_t line_ns)
{
	const struct host_cpu *cpu = find_host_cpu(cpus, row->host, row->stat.cpu);

	row->percent = percent(row->stat.total_ns, cpu->active_ns);
	row->p99_ns = p99_ns(&row->stat,
			     row->stat.count - (id == TIMINGS_WORK ? row->stat.estimated : 0));
	row->alone = id == TIMINGS_IRQS && cpu->has_others && row->stat.type != KPROF_IRQ_SOFT &&
		     row->percent >= ALONE_LOAD_PERCENT &&
		     percent(row->stat.total_ns, line_ns) >= ALONE_SHARE_PERCENT;
}

void irq_table_build(struct irq_table *table, const struct profile *profile, enum timings_id id)
{
	struct host_cpus cpus = {};

	*table = (struct irq_table){};
	sum_host_cpus(&cpus, profile);
	vec_for_each(stat, &profile->timings[id]) {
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
			finish_row(&rows[i], &cpus, id, line_ns);
	}
	vec_sort(&table->rows, compare_time);
	intern_free(&cpus.keys);
	vec_free(&cpus.all);
}

void irq_table_free(struct irq_table *table)
{
	vec_for_each(row, &table->rows)
		free(row->handler);
	vec_free(&table->rows);
}
