// SPDX-License-Identifier: GPL-2.0
/* Gathers what the web page shows as JSON, and puts it in the page. page/page.js draws it. */
#include "output/html.h"

#include <errno.h>

#include "analysis/audit.h"
#include "base/alloc.h"
#include "base/text.h"
#include "output/export.h"
#include "output/view_report.h"
#include "output/view_wall.h"
#include "output/view_work.h"
#include "output/views.h"

#define DATA_MARK "@DATA@"

/* Put together by page/assemble. */
extern const char html_page[];
__asm__(".pushsection .rodata\n"
	"html_page:\n"
	".incbin \"" PAGE_FILE "\"\n"
	".byte 0\n"
	".popsection");

/* JSON has < only in strings. Without it, no name can end the script or open a comment. */
static int put_json(const char *bytes, size_t size, void *out)
{
	for (size_t i = 0; i < size; i++)
		if (bytes[i] == '<')
			fputs("\\u003c", out);
		else
			putc(bytes[i], out);
	return 0;
}

/* Takes over the data. */
static void write_page(FILE *out, json_t *data)
{
	const char *mark = strstr(html_page, DATA_MARK);

	fwrite(html_page, 1, mark - html_page, out);
	json_dump_callback(data, put_json, out, JSON_COMPACT | JSON_REAL_PRECISION(12));
	fputs(mark + strlen(DATA_MARK), out);
	json_decref(data);
}

static json_t *count_json(uint64_t count)
{
	return count <= INT64_MAX ? json_integer(count) : json_real(count);
}

static json_t *number_json(double number)
{
	return json_real(number) ?: json_null();
}

/* Its text; or for a figure, its text and what it sorts by. */
static json_t *cell_json(const struct table *table, size_t row, size_t column)
{
	char buffer[CELL_TEXT_SIZE];
	const char *text = table_cell_text(table, row, column, buffer);
	union cell cell = table_cell(table, row, column);

	switch (table->columns.items[column].type) {
	case COLUMN_COUNT:
	case COLUMN_NANOSECONDS:
		return json_pack("[so]", text, count_json(cell.count));
	case COLUMN_NUMBER:
	case COLUMN_PERCENT:
		return json_pack("[so]", text, number_json(cell.number));
	default:
		return json_string(text);
	}
}

static json_t *table_json(const struct table *table)
{
	json_t *headings = json_array(), *rows = json_array();

	vec_for_each(column, &table->columns)
		if (column->heading)
			json_array_append_new(headings, json_text(column->heading));
	for (size_t row = 0; row < table_rows(table); row++) {
		json_t *cells = json_array();

		for (size_t i = 0; i < table->columns.count; i++)
			if (table->columns.items[i].heading)
				json_array_append_new(cells, cell_json(table, row, i));
		json_array_append_new(rows, cells);
	}
	return json_pack("{so so}", "headings", headings, "rows", rows);
}

static json_t *take_table(struct table *table)
{
	json_t *json = table_json(table);

	table_free(table);
	return json;
}

/* A node is its parent, its frame, and then the samples and the weight of each side. */
static json_t *flame_json(const struct flame *flame, unsigned int sides)
{
	json_t *frames = json_array(), *nodes = json_array();

	vec_for_each(frame, &flame->frames)
		json_array_append_new(frames, json_pack("[oos]", json_text(frame->name),
							json_text(frame->image),
							frame_kind_name(frame->kind)));
	vec_for_each(node, &flame->nodes) {
		json_t *fields = json_pack("[II]", node->depth ? node->parent : (json_int_t)-1,
					   (json_int_t)node->frame);

		for (unsigned int side = 0; side < sides; side++) {
			json_array_append_new(fields, count_json(node->total[side].samples));
			json_array_append_new(fields, number_json(node->total[side].weight));
		}
		json_array_append_new(nodes, fields);
	}
	return json_pack("{sb so so}", "stacks", flame->stacks, "frames", frames, "nodes", nodes);
}

static json_t *groups_json(struct labels *labels, const struct query *query)
{
	struct grouping grouping;
	struct table table = {};

	grouping_build(&grouping, labels, query);
	if (query_groups_by(query, KEY_STATE))
		grouping_put_delays_first(&grouping);
	view_groups(&table, &grouping, SIZE_MAX);
	grouping_free(&grouping);
	name_unit(&table, labels->series->unit);
	/* A running total means nothing once the rows are sorted another way. */
	vec_for_each(column, &table.columns)
		if (!strcmp(column->field, "cumulative"))
			column->heading = NULL;
	return take_table(&table);
}

static json_t *functions_json(struct labels *labels, const struct query *filter, enum series_id id)
{
	struct query queries[NR_SERIES] = {
		[SERIES_SAMPLES] = { { KEY_IMAGE, KEY_SYMBOL }, .nr_keys = 2 },
		[SERIES_WAITS] = { { KEY_PROCESS, KEY_STATE, KEY_SYMBOL, KEY_CLASS },
				   .nr_keys = 4 },
		[SERIES_LOCKS] = { { KEY_LOCK, KEY_TYPE, KEY_SYMBOL, KEY_HOLDER }, .nr_keys = 4 },
	};

	queries[id].conditions = filter->conditions;
	return groups_json(labels, &queries[id]);
}

static json_t *work_json(struct labels *labels, const struct query *filter)
{
	const struct query owners = { { KEY_OWNER }, 1, .conditions = filter->conditions };
	struct table timed = {};

	view_work(&timed, labels, SIZE_MAX);
	return json_pack("{so so}", "owners", groups_json(labels, &owners), "timed",
			 take_table(&timed));
}

static struct condition not_idle(void)
{
	return (struct condition){ KEY_CONTEXT, true, context_name(KPROF_CONTEXT_IDLE) };
}

static json_t *busy_functions_json(struct labels *labels, const struct query *filter)
{
	struct query busy = {};
	json_t *table;

	vec_for_each(condition, &filter->conditions)
		vec_push(&busy.conditions, *condition);
	vec_push(&busy.conditions, not_idle());
	table = functions_json(labels, &busy, SERIES_SAMPLES);
	query_free(&busy);
	return table;
}

static json_t *busy_waits_json(struct labels *labels, const struct query *filter)
{
	const struct series *all = labels->series;
	struct series busy = { .unit = all->unit };
	json_t *table;

	vec_for_each(wait, all)
		vec_push(&busy, *wait);
	leave_out_idle_sleep(&busy, labels, &(struct query){});
	table = functions_json(labels, filter, SERIES_WAITS);
	labels->series = all;
	vec_free(&busy);
	return table;
}

static json_t *graph_json(const struct export *export, enum series_id id)
{
	struct labels *labels = export->series[id];
	struct flame other = {};
	json_t *graph;

	if (!labels)
		return json_null();
	if (id != export->shown)
		flame_build(&other, labels, NULL, export->filter);
	graph = flame_json(id == export->shown ? export->flame : &other, 1);
	flame_free(&other);
	json_object_set_new(graph, "unit", json_string(unit_name(labels->series->unit)));
	json_object_set_new(graph, "table", functions_json(labels, export->filter, id));
	if (id != SERIES_LOCKS)
		json_object_set_new(graph, "busyTable",
				    id == SERIES_WAITS ?
					    busy_waits_json(labels, export->filter) :
					    busy_functions_json(labels, export->filter));
	return graph;
}

static json_t *ledger_json(struct labels *labels, const struct query *filter)
{
	struct query query = { .keys = { KEY_PROCESS }, .nr_keys = 1 };
	struct table table = {};
	struct ledger ledger;
	char *summary;
	json_t *json;

	vec_for_each(condition, &filter->conditions)
		if (KEY_BIT(condition->key) & LEDGER_KEYS)
			vec_push(&query.conditions, *condition);
	ledger_build(&ledger, labels, &query, false);
	view_ledger(&table, &ledger, SIZE_MAX, true);
	summary = ledger_summary(&ledger);
	json = take_table(&table);
	json_object_set_new(json, "summary", json_text(summary));
	free(summary);
	ledger_free(&ledger);
	query_free(&query);
	return json;
}

/* A cell is its CPU, its bin, and then the samples in each context. */
static json_t *timeline_json(const struct run *run)
{
	json_t *cpus = json_array(), *cells = json_array();

	vec_for_each(cpu, &run->cpus)
		json_array_append_new(cpus, json_integer(cpu->cpu));
	vec_for_each(cell, &run->timeline) {
		json_t *fields;

		if (cell->bin >= TIMELINE_BINS || !run_find_cpu(run, cell->cpu))
			continue;
		fields = json_pack("[II]", (json_int_t)cell->cpu, (json_int_t)cell->bin);
		for (enum kprof_context context = 0; context < KPROF_NR_CONTEXTS; context++)
			json_array_append_new(fields, count_json(cell->counts[context]));
		json_array_append_new(cells, fields);
	}
	return json_pack("{so sf sb so so}", "host", json_text(run->host), "binSeconds",
			 run->bin_ns / 1e9, "timed", !!run->period_ns, "cpus", cpus, "cells",
			 cells);
}

/* All that is shown of a whole profile, whatever the filter. */
static json_t *profile_json(const struct profile *profile)
{
	json_t *json = view_meta(profile), *timelines = json_array();
	struct table status = {}, handlers = {};
	struct irq_table irqs;
	struct audit audit;

	audit_profile(&audit, profile);
	json_object_set_new(json, "summary", json_text(audit.summary));
	audit_free(&audit);
	vec_for_each(run, &profile->runs)
		if (run->bin_ns)
			json_array_append_new(timelines, timeline_json(run));
	json_object_set_new(json, "timelines", timelines);
	view_status(&status, profile);
	json_object_set_new(json, "audit", take_table(&status));
	irq_table_build(&irqs, profile, TIMINGS_IRQS);
	view_irqs(&handlers, profile, &irqs);
	json_object_set_new(json, "irqs", take_table(&handlers));
	irq_table_free(&irqs);
	return json;
}

static json_t *page_json(const struct query *filter, json_t *profiles)
{
	json_t *where = json_array(), *contexts = json_array();

	vec_for_each(condition, &filter->conditions) {
		char *text = xasprintf("%s%s=%s", key_name(condition->key),
				       condition->negated ? "!" : "", condition->glob);

		json_array_append_new(where, json_text(text));
		free(text);
	}
	for (enum kprof_context context = 0; context < KPROF_NR_CONTEXTS; context++)
		json_array_append_new(contexts, json_string(context_name(context)));
	return json_pack("{ss so so so}", "version", KPROF_VERSION, "where", where, "contexts",
			 contexts, "profiles", profiles);
}

void export_html(FILE *out, const struct export *export)
{
	static const char *const names[NR_SERIES] = { "samples", "waits", "locks" };
	struct labels *samples = export->series[SERIES_SAMPLES];
	json_t *data = page_json(export->filter, json_pack("[o]", profile_json(samples->profile)));

	for (enum series_id id = 0; id < NR_SERIES; id++)
		json_object_set_new(data, names[id], graph_json(export, id));
	json_object_set_new(data, "first", json_string(names[export->shown]));
	if (profile_all_have(samples->profile, KPROF_RUN_WORK))
		json_object_set_new(data, "work", work_json(samples, export->filter));
	if (export->series[SERIES_WAITS])
		json_object_set_new(data, "ledger", ledger_json(samples, export->filter));
	write_page(out, data);
}

/* The weight of all that is not idle, selected or not. */
static json_t *busy_weight(struct labels *labels)
{
	struct condition busy = not_idle();
	const struct query query = { .conditions = { .items = &busy, .count = 1 } };
	struct selection selection;
	json_t *weight;

	selection_build(&selection, labels, &query, ALL_KEYS);
	weight = number_json(selection.matched.weight);
	selection_free(&selection);
	return weight;
}

struct error *html_write_diff(FILE *out, struct labels *a, struct labels *b,
			      const struct table *rows, const struct query *filter)
{
	json_t *data = page_json(
		filter, json_pack("[oo]", profile_json(a->profile), profile_json(b->profile)));
	struct flame flame;
	json_t *graph;

	flame_build(&flame, a, b, &(struct query){ .conditions = filter->conditions });
	graph = flame_json(&flame, FLAME_SIDES);
	flame_free(&flame);
	json_object_set_new(graph, "unit", json_string(unit_name(a->series->unit)));
	json_object_set_new(graph, "table", table_json(rows));
	json_object_set_new(graph, "busy", json_pack("[oo]", busy_weight(a), busy_weight(b)));
	json_object_set_new(data, "samples", graph);
	json_object_set_new(data, "first", json_string("samples"));
	write_page(out, data);
	return fflush(out) || ferror(out) ? error_from_errno(errno, "write", "the page") : NULL;
}
