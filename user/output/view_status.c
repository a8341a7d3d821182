// SPDX-License-Identifier: GPL-2.0
/* The audit: as a table of CPUs, and as the description of a profile in JSON. */
#include <inttypes.h>

#include "analysis/audit.h"
#include "base/text.h"
#include "output/views.h"

static const char *state_of(const struct run *run, const struct cpu_audit *cpu)
{
	if (cpu->flags & KPROF_CPU_DEAD)
		return "dead";
	if (cpu->flags & KPROF_CPU_SAMPLING)
		return "sampling";
	if (cpu->flags & KPROF_CPU_NO_MEMORY)
		return "no_memory";
	return run->flags & KPROF_RUN_RUNNING ? "offline" : "stopped";
}

static void append_causes(char **text, const uint64_t *counts, const char *(*name)(unsigned int))
{
	for (unsigned int i = 0; i < KPROF_MAX_CAUSES; i++)
		if (counts[i])
			append(text, "%s%s=%" PRIu64, *text ? " " : "", name(i) ?: "other",
			       counts[i]);
}

static void add_cpu(struct table *table, const struct run *run, const struct cpu_audit *cpu)
{
	char *causes = NULL;

	append_causes(&causes, cpu->dropped, drop_cause_name);
	append_causes(&causes, cpu->missed, miss_cause_name);
	table_add_text(table, run->host);
	table_add_id(table, cpu->cpu);
	table_add_text(table, state_of(run, cpu));
	table_add_text(table, source_name(cpu->source));
	table_add_flag(table, cpu->flags & KPROF_CPU_NMI);
	table_add_flag(table, cpu->flags & KPROF_CPU_SENDER);
	table_add_count(table, cpu->expected);
	table_add_count(table, cpu->taken);
	table_add_count(table, cpu->recorded);
	table_add_count(table, sum_causes(cpu->dropped));
	table_add_count(table, sum_causes(cpu->missed));
	table_add_text(table, causes ?: "");
	table_add_count(table, cpu->steal_ns);
	free(causes);
}

static bool has_steal(const struct profile *profile)
{
	vec_for_each(run, &profile->runs)
		vec_for_each(cpu, &run->cpus)
			if (cpu->steal_ns)
				return true;
	return false;
}

void view_status(struct table *table, const struct profile *profile)
{
	bool sent = profile->runs.items[0].source == KPROF_SOURCE_NMI;
	const struct column columns[] = {
		{ "host", profile_has_hosts(profile) ? "HOST" : NULL, COLUMN_TEXT },
		{ "cpu", "CPU", COLUMN_TEXT },
		{ "state", "STATE", COLUMN_TEXT },
		{ "source", "SOURCE", COLUMN_TEXT },
		{ "nmi", "NMI", COLUMN_FLAG },
		{ "sender", sent ? "SENDER" : NULL, COLUMN_FLAG },
		{ "expected", "EXPECTED", COLUMN_COUNT },
		{ "taken", "TAKEN", COLUMN_COUNT },
		{ "recorded", "RECORDED", COLUMN_COUNT },
		{ "dropped", "DROPPED", COLUMN_COUNT },
		{ "missed", "MISSED", COLUMN_COUNT },
		{ "causes", "CAUSES", COLUMN_TEXT },
		{ "steal_ns", has_steal(profile) ? "STOLEN" : NULL, COLUMN_NANOSECONDS },
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vec_for_each(run, &profile->runs)
		vec_for_each(cpu, &run->cpus)
			add_cpu(table, run, cpu);
}

static json_t *describe_run(const struct run *run)
{
	char *source = run_describe_source(run);
	json_t *object =
		json_pack("{so so so ss ss si sb sf sf si sb}", "host", json_text(run->host),
			  "release", json_text(run->release), "arch", json_text(run->arch),
			  "source", source_name(run->source), "sampling", source, "hz",
			  (int)run->hz, "running", !!(run->flags & KPROF_RUN_RUNNING), "started",
			  run->unix_ns / 1e9, "seconds", run->duration_ns / 1e9, "cpus",
			  (int)run->cpus.count, "checkpoint", !!(run->flags & RUN_CHECKPOINT));

	json_object_set_new(object, "command", json_text(run->command));
	free(source);
	return object;
}

static void describe_stacks(json_t *meta, const char *name, const struct wholeness *counts)
{
	json_t *cut;

	if (!counts->all)
		return;
	cut = json_pack("{sI}", "shortened", (json_int_t)counts->shortened);
	for (enum cut cause = 0; cause < NR_CUTS; cause++)
		json_object_set_new(cut, cut_name(cause), json_integer(counts->cut[cause]));
	json_object_set_new(meta, name,
			    json_pack("{sI sI so}", "all", (json_int_t)counts->all, "whole",
				      (json_int_t)counts->whole, "truncated", cut));
}

json_t *view_meta(const struct profile *profile)
{
	json_t *runs = json_array(), *warnings = json_array(), *meta;
	struct audit audit;

	audit_profile(&audit, profile);
	vec_for_each(warning, &audit.warnings)
		json_array_append_new(warnings, json_text(*warning));
	if (profile->format != FORMAT_CLASSIC)
		vec_for_each(run, &profile->runs)
			json_array_append_new(runs, describe_run(run));
	meta = json_pack("{so sI so so}", "file", json_text(profile->origin), "samples",
			 (json_int_t)audit.samples, "runs", runs, "warnings", warnings);
	if (profile->stretch.to_ns)
		json_object_set_new(meta, "time",
				    json_pack("{sf sf}", "from", profile->stretch.from_ns / 1e9,
					      "to", profile->stretch.to_ns / 1e9));
	describe_stacks(meta, "stacks", &audit.stacks);
	describe_stacks(meta, "wait_stacks_ns", &audit.wait_stacks);
	audit_free(&audit);
	return meta;
}
