// SPDX-License-Identifier: GPL-2.0
/* kprof annotate: a function's samples, by instruction. */
#include <inttypes.h>

#include "analysis/similar.h"
#include "base/alloc.h"
#include "base/log.h"
#include "cli/subcommands.h"
#include "output/view_annotate.h"
#include "output/views.h"
#include "symbols/lines.h"
#include "capture/kcore.h"
#include "symbols/source_text.h"

struct annotate {
	struct options *options;
	const char *name;
	struct query query;
	struct rules rules;
	struct profile profile;
	annotation_list found;
	struct sources sources;
	double threshold;
};

static void gather(struct annotate *job, const struct query *query)
{
	struct selection selection;
	struct labels labels;

	labels_init(&labels, &job->profile, &job->rules);
	selection_build(&selection, &labels, query, ALL_KEYS);
	annotations_build(&job->found, &labels, &selection, job->name);
	if (selection.mixed)
		log_warning("the runs count different events, so shares are not of time");
	selection_free(&selection);
	labels_free(&labels);
}

static struct error *explain_absence(struct annotate *job)
{
	struct error *err;
	char *similar;

	gather(job, &(struct query){});
	if (job->found.count)
		return error_new("--where matches no sample of %s; loosen it", job->name);
	similar = similar_functions(&job->profile, job->name);
	err = error_new("no function called '%s' has samples of its own%s; %s%s", job->name,
			option(job->options, OPT_CPUS) ? " on those CPUs" : "",
			similar ? "try " : "kprof report lists those that do", similar ?: "");
	free(similar);
	return err;
}

static struct error *find_functions(struct annotate *job)
{
	if (job->profile.format == FORMAT_CLASSIC)
		return error_new(
			"%s is a classic profile, which counts ranges and not instructions; use kprof record, or kprofread -b",
			job->profile.origin);
	if (query_filters_by(&job->query, KEY_LINE))
		add_source_lines(&job->profile, option(job->options, OPT_MAP),
				 &job->options->search);
	gather(job, &job->query);
	return job->found.count ? NULL : explain_absence(job);
}

/* Lines belong to locations, so each instruction is given one. */
static void find_lines(struct annotate *job, struct annotation *annotation)
{
	struct profile *profile = &job->profile;
	const struct function *function = &profile->functions.items[annotation->function];

	vec_for_each(spot, &annotation->spots) {
		struct location location = { function->image, annotation->function,
					     .address = function->start + spot->offset };

		if (spot->type == SPOT_INSTRUCTION && spot->location == NO_INDEX)
			spot->location = vec_push(&profile->locations, location);
	}
	add_image_lines(profile, function->image, option(job->options, OPT_MAP),
			&job->options->search);
	vec_for_each(spot, &annotation->spots) {
		const struct location *location = spot->location == NO_INDEX ?
							  NULL :
							  &profile->locations.items[spot->location];
		const struct source_line *line = location && location->nr_lines ?
							 &profile->lines.items[location->lines] :
							 NULL;
		const char *text = line ? source_text(&job->sources, line->file, line->line) : "";

		spot->source = *text ? text : NULL;
	}
}

static struct error *disassemble(struct annotate *job, struct annotation *annotation)
{
	const struct profile *profile = &job->profile;
	const struct function *function = &profile->functions.items[annotation->function];
	struct error *err = disassemble_running(&job->profile, annotation->function,
						option(job->options, OPT_MAP),
						&job->options->search, &annotation->instructions);
	char *context;

	if (!err) {
		annotation_place(annotation, profile);
		find_lines(job, annotation);
		if (option(job->options, OPT_HOT) || option(job->options, OPT_THRESHOLD))
			annotation_mark_cold(annotation, job->threshold);
		return NULL;
	}
	context = xasprintf("cannot show %s:%s (%" PRIu64 " sample%s)",
			    profile->images.items[function->image].name, function->name,
			    annotation->amount.samples, annotation->amount.samples == 1 ? "" : "s");
	err = error_prefix(err, context);
	free(context);
	return err;
}

/* Drops each function whose code is refused. The others are still worth showing. */
static void disassemble_all(struct annotate *job)
{
	size_t kept = 0;

	vec_for_each(annotation, &job->found) {
		struct error *err = disassemble(job, annotation);

		if (!err) {
			job->found.items[kept++] = *annotation;
			continue;
		}
		log_line("%s", err->message);
		error_free(err);
		vec_free(&annotation->spots);
		job->options->status = EXIT_FAILURE;
	}
	job->found.count = kept;
}

static void log_doubts(const struct annotate *job)
{
	bool late = false, stray = false, lines = false, text = false;

	vec_for_each(annotation, &job->found) {
		vec_for_each(spot, &annotation->spots) {
			late |= spot->late > 0;
			text |= !!spot->source;
			stray |= spot->type == SPOT_STRAY;
			lines |= spot->location != NO_INDEX &&
				 job->profile.locations.items[spot->location].nr_lines;
		}
	}
	if (job->found.count > 1)
		log_note("%zu functions are called %s; percentages are of each one's samples",
			 job->found.count, job->name);
	if (late)
		log_note("a late sample was held off, and shows where that ended; "
			 "--where kind!=late leaves those out");
	if (stray)
		log_note("some samples are on no instruction of the file; that code was patched "
			 "at run time, or is padding");
	if (!lines)
		log_note("there are no source lines; install debug symbols, or give them with -m "
			 "or --symbols");
	else if (!text)
		log_note("the source files were not found; give their tree with --source-dir");
	else
		log_note(
			"the source text is as its files are now, which may not be as they were built");
}

static void print_result(struct annotate *job)
{
	struct table table = {};

	log_doubts(job);
	if (!option(job->options, OPT_JSON) && !option(job->options, OPT_CSV)) {
		print_annotations(stdout, &job->profile, &job->found);
		return;
	}
	view_annotations(&table, &job->profile, &job->found);
	print_table(&table, view_meta(&job->profile), job->options);
}

static struct error *run(struct options *options)
{
	struct annotate job = {
		.options = options,
		.name = options->operands[0],
		.sources = { .folders = options->values[OPT_SOURCE_DIR].items,
			     .nr_folders = options->values[OPT_SOURCE_DIR].count },
		.threshold = 1,
	};
	struct error *err = option_number(options, OPT_THRESHOLD, 0, 100, &job.threshold);

	vec_for_each(text, &options->values[OPT_WHERE])
		err = err ?: query_add_condition(&job.query, *text);
	err = err ?: disassembler_check();
	err = err ?: rules_add_defaults(&job.rules);
	err = err ?: open_profile(&job.profile, options->operands[1], options);
	err = err ?: find_functions(&job);
	if (!err)
		disassemble_all(&job);
	if (!err && job.found.count)
		print_result(&job);
	annotations_free(&job.found);
	sources_free(&job.sources);
	profile_free(&job.profile);
	rules_free(&job.rules);
	query_free(&job.query);
	return err;
}

const struct subcommand annotate_command = {
	.name = "annotate",
	.operands = "[IMAGE:]SYMBOL [FILE]",
	.summary = "Show a function's samples by instruction, with source lines",
	.example = "kprof annotate --hot nvme:nvme_irq",
	.options = { OPT_TIME, OPT_WHERE, OPT_CPUS, OPT_HOT, OPT_THRESHOLD, OPT_SOURCE_DIR, NAMING_OPTIONS, TABLE_OPTIONS },
	.help = {
		[OPT_THRESHOLD] = "what --hot takes for hot, of the function (default 1)",
	},
	.least_operands = 1,
	.most_operands = 2,
	.run = run,
};
