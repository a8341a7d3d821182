// SPDX-License-Identifier: GPL-2.0
/* kprof export: a profile as a web page, a picture, folded stacks or plain pprof. */
#include <strings.h>
#include <sys/stat.h>

#include "analysis/ledger.h"
#include "analysis/waiter.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/load.h"
#include "cli/private_file.h"
#include "cli/subcommands.h"
#include "output/export.h"
#include "symbols/lines.h"
#include "base/outfile.h"

static const struct exporter {
	const char *name; /* and the extension of its files */
	void (*write)(FILE *out, const struct export *export);
	bool counts_only; /* it has no place for a sample's weight */
	size_t most_nodes; /* of the flame graph that it is given */
} exporters[] = {
	{ "html", export_html, false, 1 }, /* it builds its own */
	{ "svg", export_svg, false, 1000000 },
	{ "folded", export_folded, true, 0 },
	{ "pprof", export_pprof, false, 200000 },
};

struct request {
	const struct options *options;
	const struct exporter *exporter;
	const char *path;
	enum series_id shown;
	struct query filter;
	struct rules rules;
};

static struct error *choose_exporter(struct request *request)
{
	const char *format = option(request->options, OPT_FORMAT);
	const char *dot = strrchr(request->path, '.');
	const char *name = format ?: dot ? dot + 1 : "";
	char *all = NULL;
	struct error *err;

	for (size_t i = 0; i < ARRAY_SIZE(exporters); i++) {
		request->exporter = &exporters[i];
		if (!strcasecmp(name, exporters[i].name))
			return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(exporters); i++)
		append(&all, "%s%s", i ? "|" : "", exporters[i].name);
	if (format)
		err = usage_error("there is no format '%s'; give --format %s", format, all);
	else
		err = usage_error("the name '%s' does not tell the format; give --format %s",
				  request->path, all);
	free(all);
	return err;
}

static struct error *read_flags(struct request *request)
{
	const struct options *options = request->options;
	struct error *err;

	request->path = option(options, OPT_OUTPUT);
	if (!request->path)
		return usage_error(
			"no output was named; give -o FILE, or -o - for standard output");
	err = choose_series(&request->shown, options) ?: choose_exporter(request);
	if (!err && request->exporter->write == export_pprof)
		err = outfile_check_binary(request->path);
	else if (!err && option(options, OPT_KEEP_TIME))
		err = usage_error("--keep-time is only for --format pprof; leave it out");
	vec_for_each(list, &options->values[OPT_BY])
		err = err ?: query_add_keys(&request->filter, *list);
	vec_for_each(text, &options->values[OPT_WHERE])
		err = err ?: query_add_condition(&request->filter, *text);
	return err ?: read_rules(&request->rules, options);
}

static struct error *spare_input(const char *input, const char *output)
{
	struct stat in, out;

	if (stat(input, &in) || stat(output, &out) || !S_ISREG(in.st_mode) ||
	    in.st_dev != out.st_dev || in.st_ino != out.st_ino)
		return NULL;
	return usage_error("%s is the profile itself; give -o another name", output);
}

static struct error *write_file(const struct request *request, struct export export)
{
	struct labels *shown = export.series[export.shown];
	struct private_file file;
	struct flame flame;

	export.flame = &flame;
	flame_build(&flame, &(struct flame_request){ .sides = { shown },
						     .query = &request->filter,
						     .most_nodes = request->exporter->most_nodes });
	if (request->filter.conditions.count && !flame.nodes.items[0].total[0].samples)
		log_note("--where matches nothing; kprof report --by KEY lists a key's values");
	if (!flame.stacks)
		log_note(
			"%s has no stacks, so each function stands on its image; use kprof record -g",
			shown->profile->origin);
	if (flame.weighted && request->exporter->counts_only)
		log_warning("the runs have different periods, so these counts are not shares of "
			    "time; export each run alone");
	request->exporter->write(private_file_open(&file), &export);
	flame_free(&flame);
	return private_file_close(&file, request->path, NULL);
}

static struct error *export_profile(const struct request *request, struct profile *profile)
{
	const bool has[NR_SERIES] = {
		[SERIES_SAMPLES] = true,
		[SERIES_WAITS] = profile_has_waits(profile) && !option(request->options, OPT_CPUS),
		[SERIES_LOCKS] = profile_all_have(profile, KPROF_RUN_LOCKS),
	};
	struct export export = { .shown = request->shown,
				 .filter = &request->filter,
				 .keep_time = option(request->options, OPT_KEEP_TIME) };
	struct series waits[NR_SERIES] = {};
	struct labels labels[NR_SERIES];
	struct error *err;

	if (request->shown == SERIES_LOCKS)
		warn_of_unseen_locks(NULL, profile);
	log_missing_keys(profile, &request->filter);
	if (query_uses(&request->filter, KEY_LINE))
		add_source_lines(profile, option(request->options, OPT_MAP),
				 &request->options->search);
	for (enum series_id id = 0; id < NR_SERIES; id++) {
		if (!has[id])
			continue;
		export.series[id] = &labels[id];
		labels_init(&labels[id], profile, &request->rules);
		if (id != SERIES_SAMPLES) {
			waits[id] = waiting_time(profile, id);
			labels[id].series = &waits[id];
		}
	}
	err = write_file(request, export);
	for (enum series_id id = 0; id < NR_SERIES; id++) {
		if (has[id])
			labels_free(&labels[id]);
		vec_free(&waits[id]);
	}
	return err;
}

static struct error *run(struct options *options)
{
	struct request request = { .options = options };
	struct profile profile = {};
	struct error *err = read_flags(&request);

	err = err ?: spare_input(options->operands[0] ?: DEFAULT_FILE, request.path);
	err = err ?: open_profile(&profile, options->operands[0], options);
	err = err ?: require_series(&profile, request.shown);
	if (!err && request.exporter->counts_only && request.shown == SERIES_SAMPLES)
		count_missed_periods(&profile);
	err = err ?: export_profile(&request, &profile);
	profile_free(&profile);
	rules_free(&request.rules);
	query_free(&request.filter);
	return err;
}

const struct subcommand export_command = {
	.name = "export",
	.operands = "[FILE]",
	.summary = "Write a web page, a flame graph, folded stacks or plain pprof",
	.example = "kprof record -g -d 10 && kprof export -o profile.html",
	.options = { OPT_TIME, OPT_OUTPUT, OPT_FORMAT, OPT_KEEP_TIME, OPT_BY, OPT_WHERE, OPT_WAITS, OPT_LOCKS, OPT_RULES, OPT_CPUS, NAMING_OPTIONS },
	.help = {
		[OPT_BY] = "stand the stacks on these keys of report, such as owner,work",
		[OPT_WAITS] = "draw time off the CPU, in place of samples",
		[OPT_LOCKS] = "draw time waiting for locks, in place of samples",
	},
	.most_operands = 1,
	.run = run,
};
