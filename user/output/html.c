// SPDX-License-Identifier: GPL-2.0
/* Gathers what the web page shows as JSON, and puts it in the page. The scripts in page/ draw it. */
#include "output/html.h"

#include <errno.h>

#include "analysis/audit.h"
#include "base/alloc.h"
#include "base/text.h"
#include "output/export.h"
#include "output/view_wall.h"
#include "output/view_work.h"
#include "output/views.h"
#include "output/page_data.h"
#include "output/view_explain.h"
#include "output/view_locks.h"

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
	json_dump_callback(data, put_json, out, PAGE_JSON);
	fputs(mark + strlen(DATA_MARK), out);
	json_decref(data);
}

/* One table has idle time, and the other leaves it out. Each names the command that prints it. */
static json_t *groups_json(struct labels *labels, enum series_id id, const struct query *filter,
			   struct query query)
{
	static const char *const commands[NR_SERIES] = { "report", "report --waits", "locks" };
	json_t *tables = json_array();

	query.conditions = filter->conditions;
	for (int busy = 0; busy < (id == SERIES_LOCKS ? 1 : 2); busy++) {
		char *command =
			xasprintf("kprof %s%s --by ", commands[id], busy ? " --no-idle" : "");
		json_t *table;

		query.busy = busy;
		for (size_t i = 0; i < query.nr_keys; i++)
			append(&command, "%s%s", i ? "," : "", key_name(query.keys[i]));
		table = page_groups(labels, id, &query);
		json_object_set_new(table, "command", json_string(command));
		json_array_append_new(tables, table);
		free(command);
	}
	return tables;
}

static json_t *graph_json(const struct export *export, enum series_id id)
{
	static const struct query queries[NR_SERIES] = {
		[SERIES_SAMPLES] = { { KEY_IMAGE, KEY_SYMBOL }, .nr_keys = 2 },
		[SERIES_WAITS] = { { KEY_PROCESS, KEY_STATE, KEY_SYMBOL, KEY_CLASS },
				   .nr_keys = 4 },
		[SERIES_LOCKS] = { { KEY_LOCK, KEY_TYPE, KEY_SYMBOL, KEY_HOLDER }, .nr_keys = 4 },
	};
	struct labels *labels = export->series[id];
	json_t *graph;

	if (!labels)
		return json_null();
	graph = page_flame((struct flame_request){ .sides = { labels }, .query = export->filter },
			   id);
	json_object_set_new(graph, "tables", groups_json(labels, id, export->filter, queries[id]));
	return graph;
}

static json_t *findings_json(struct labels *labels)
{
	json_t *all = json_array(), *json;
	struct findings findings;

	findings_build(&findings, labels);
	view_findings(all, &findings, labels->profile, NULL);
	json = json_pack("{so so so}", "all", all, "limit", json_text(findings.limit), "more",
			 json_text(findings.more ?: ""));
	findings_free(&findings);
	return json;
}

static json_t *latency_json(struct labels *labels)
{
	struct latency_table latencies;
	struct table table = {};

	latency_table_build(&latencies, labels);
	view_latency(&table, labels, &latencies, SIZE_MAX);
	latency_table_free(&latencies);
	return page_take_table(&table);
}

static json_t *work_json(struct labels *labels)
{
	struct table table = {};

	view_work(&table, labels, SIZE_MAX);
	return page_take_table(&table);
}

/* No account is cut off. */
static size_t accounts_that_fit(const struct ledger *ledger)
{
	size_t count = 0;

	for (size_t rows = 0; count < ledger->accounts.count; count++) {
		struct ledger one = *ledger;
		struct table table = {};

		one.accounts.items += count;
		one.accounts.count = 1;
		view_ledger(&table, &one, 1, true);
		rows += table_rows(&table);
		table_free(&table);
		if (rows > PAGE_ROWS)
			break;
	}
	return count;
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
	view_ledger(&table, &ledger, accounts_that_fit(&ledger), true);
	summary = ledger_summary(&ledger);
	json = page_take_table(&table);
	json_object_set_new(json, "summary", json_text(summary));
	json_object_set_new(json, "accounts", page_count(ledger.accounts.count));
	free(summary);
	ledger_free(&ledger);
	query_free(&query);
	return json;
}

/* A cell is its CPU, its bin, and then the samples in each context. */
static json_t *timeline_json(const struct run *run)
{
	json_t *cpus = json_array(), *cells = json_array(), *slices = json_array();

	vec_for_each(cpu, &run->cpus)
		json_array_append_new(cpus, json_integer(cpu->cpu));
	vec_for_each(cell, &run->timeline) {
		json_t *fields;

		if (cell->bin >= TIMELINE_BINS || !run_find_cpu(run, cell->cpu))
			continue;
		fields = json_pack("[II]", (json_int_t)cell->cpu, (json_int_t)cell->bin);
		for (enum kprof_context context = 0; context < KPROF_NR_CONTEXTS; context++)
			json_array_append_new(fields, page_count(cell->counts[context]));
		json_array_append_new(cells, fields);
	}
	vec_for_each(slice, &run->slices)
		json_array_append_new(slices,
				      json_pack("[ff]", slice->from_ns / 1e9, slice->to_ns / 1e9));
	return json_pack("{so so sf sb so so}", "slices", slices, "host", json_text(run->host),
			 "binSeconds", run->bin_ns / 1e9, "timed", !!run->period_ns, "cpus", cpus,
			 "cells", cells);
}

/* All that is shown of a whole profile, whatever the filter. */
static json_t *profile_json(const struct profile *profile)
{
	json_t *json = view_meta(profile), *timelines = json_array(), *brief = json_array();
	struct table status = {}, handlers = {};
	struct irq_table irqs;
	struct audit audit;

	audit_profile(&audit, profile);
	json_object_set_new(json, "summary", json_text(audit.summary));
	vec_for_each(warning, &audit.warnings) {
		(*warning)[warning_brief_length(*warning)] = '\0';
		json_array_append_new(brief, json_text(*warning));
	}
	json_object_set_new(json, "briefWarnings", brief);
	audit_free(&audit);
	vec_for_each(run, &profile->runs)
		if (run->bin_ns)
			json_array_append_new(timelines, timeline_json(run));
	json_object_set_new(json, "timelines", timelines);
	view_status(&status, profile);
	json_object_set_new(json, "audit", page_take_table(&status));
	irq_table_build(&irqs, profile, TIMINGS_IRQS);
	view_irqs(&handlers, profile, &irqs);
	json_object_set_new(json, "irqs", page_take_table(&handlers));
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
	return json_pack("{ss si so so so}", "version", KPROF_VERSION, "mostRows", PAGE_ROWS,
			 "where", where, "contexts", contexts, "profiles", profiles);
}

void export_html(FILE *out, const struct export *export)
{
	static const char *const names[NR_SERIES] = { "samples", "waits", "locks" };
	struct labels *samples = export->series[SERIES_SAMPLES];
	json_t *data = page_json(export->filter, json_pack("[o]", profile_json(samples->profile)));

	for (enum series_id id = 0; id < NR_SERIES; id++)
		json_object_set_new(data, names[id], graph_json(export, id));
	json_object_set_new(data, "first", json_string(names[export->shown]));
	if (samples->profile->format != FORMAT_CLASSIC) {
		json_object_set_new(data, "findings", findings_json(samples));
		json_object_set_new(data, "owners",
				    groups_json(samples, SERIES_SAMPLES, export->filter,
						(struct query){ { KEY_OWNER }, .nr_keys = 1 }));
		json_object_set_new(
			data, "callers",
			json_boolean(profile_all_have(samples->profile, RUN_KERNEL_STACKS)));
	}
	if (profile_all_have(samples->profile, KPROF_RUN_WORK))
		json_object_set_new(data, "work", work_json(samples));
	if (export->series[SERIES_LOCKS])
		json_object_set_new(data, "lockTables",
				    groups_json(export->series[SERIES_LOCKS], SERIES_LOCKS,
						export->filter,
						(struct query){ { KEY_LOCK, KEY_TYPE, KEY_SITE },
								.nr_keys = 3 }));
	if (profile_all_have(samples->profile, KPROF_RUN_LATENCY))
		json_object_set_new(data, "latency", latency_json(samples));
	if (export->series[SERIES_WAITS])
		json_object_set_new(data, "ledger", ledger_json(samples, export->filter));
	write_page(out, data);
}

/* The weight of all that is not idle, selected or not. */
static json_t *busy_weight(struct labels *labels)
{
	struct selection selection;
	json_t *weight;

	selection_build(&selection, labels, &(struct query){ .busy = true }, 0);
	weight = page_number(selection.matched.weight);
	selection_free(&selection);
	return weight;
}

struct error *html_write_diff(FILE *out, struct labels *a, struct labels *b,
			      const struct table *rows, const struct query *filter, json_t *notes)
{
	json_t *data = page_json(
		filter, json_pack("[oo]", profile_json(a->profile), profile_json(b->profile)));
	const struct query query = { .conditions = filter->conditions };
	json_t *graph = page_flame((struct flame_request){ .sides = { a, b }, .query = &query },
				   SERIES_SAMPLES);

	json_object_set_new(graph, "tables", json_pack("[o]", page_table(rows)));
	json_object_set_new(graph, "busy", json_pack("[oo]", busy_weight(a), busy_weight(b)));
	json_object_set(data, "notes", notes);
	json_object_set_new(data, "samples", graph);
	json_object_set_new(data, "first", json_string("samples"));
	write_page(out, data);
	return fflush(out) || ferror(out) ? error_from_errno(errno, "write", "the page") : NULL;
}
