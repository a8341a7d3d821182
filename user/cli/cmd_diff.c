// SPDX-License-Identifier: GPL-2.0
/* kprof diff: what changed between two profiles, or two sets of them, beyond noise. */
#include <inttypes.h>
#include <math.h>

#include "analysis/filter.h"
#include "analysis/waiter.h"
#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/load.h"
#include "cli/names.h"
#include "cli/private_file.h"
#include "cli/subcommands.h"
#include "output/html.h"
#include "output/view_diff.h"
#include "output/views.h"
#include "profile/merge.h"
#include "symbols/lines.h"

#define DEFAULT_MIN_CHANGE 0.5
#define MIXED_SOURCES                                                                          \
	"the sources differ, and each puts code that runs with interrupts off in other rows; " \
	"take every profile with the same --source"

static const enum option_id cpu_flags[NR_SIDES] = { OPT_CPUS_A, OPT_CPUS_B };

struct member {
	const char *path;
	enum side side;
	const char *map; /* the one that fits, or NULL */
	struct profile profile;
};

struct comparison {
	const struct options *options;
	struct query query;
	struct rules rules;
	enum series_id series;
	uint64_t limit;
	double min_change, fail_above;
	struct cpulist cpus[NR_SIDES];
	VEC(struct member) members;
	struct diff diff;
	struct setup setup;
};

static struct error *read_flags(struct comparison *job)
{
	static const char *const default_keys[NR_SERIES] = { "image,symbol", "process,state,symbol",
							     "class,site" };
	const struct options *options = job->options;
	struct error *err = option_number(options, OPT_FAIL_ABOVE, 0, 100, &job->fail_above);

	/* The default must not hide a change that the user wants to fail on. */
	job->min_change = MIN(DEFAULT_MIN_CHANGE, job->fail_above);
	err = err ?: option_number(options, OPT_MIN_CHANGE, 0, 100, &job->min_change);
	err = err ?: option_integer(options, OPT_LIMIT, 1, UINT32_MAX, &job->limit);
	err = err ?: choose_series(&job->series, options);
	for (enum side side = 0; side < NR_SIDES; side++)
		vec_for_each(list, &options->values[cpu_flags[side]])
			err = err ?: as_usage_error(cpulist_parse(&job->cpus[side], *list));
	vec_for_each(list, &options->values[OPT_BY])
		err = err ?: query_add_keys(&job->query, *list);
	if (!err && !job->query.nr_keys)
		err = query_add_keys(&job->query, default_keys[job->series]);
	vec_for_each(text, &options->values[OPT_WHERE])
		err = err ?: query_add_condition(&job->query, *text);
	return err ?: read_rules(&job->rules, options);
}

static size_t operands_before_vs(const struct options *options)
{
	size_t count = options->nr_operands;

	for (size_t i = 0; i < options->nr_operands; i++)
		vec_for_each(word, &options->after_vs)
			count -= *word == options->operands[i];
	return count;
}

static struct error *choose_sides(struct comparison *job)
{
	const struct options *options = job->options;
	size_t count = options->nr_operands, on_a = 1, pipes = 0;

	if (option(options, OPT_VS)) {
		on_a = operands_before_vs(options);
		if (!on_a || on_a == count || options->values[OPT_VS].count > 1)
			return usage_error("--vs parts two lists of files; give A... --vs B...");
	} else if (count > 2) {
		return usage_error("it is unclear which files are on which side; put --vs between");
	} else if (count == 1 && !(option(options, OPT_CPUS_A) && option(options, OPT_CPUS_B))) {
		return usage_error("there is nothing to compare %s with; give a second file, or "
				   "both --cpus-a and --cpus-b",
				   options->operands[0]);
	}
	for (size_t i = 0; i < MAX(count, 2); i++) {
		struct member member = { .path = options->operands[i % count],
					 .side = i < on_a ? SIDE_A : SIDE_B };

		pipes += !strcmp(member.path, "-");
		vec_push(&job->members, member);
	}
	if (pipes > 1)
		return usage_error("standard input can be read only once; save it to a file");
	return NULL;
}

static struct error *load_member(const struct comparison *job, struct member *member)
{
	struct error *err = load_profile(&member->profile, member->path, BYTE_ORDER_DETECT);

	if (!err && option(job->options, cpu_flags[member->side])) {
		if (member->profile.format == FORMAT_CLASSIC)
			return error_new("%s is a classic profile, which does not tell CPUs apart; "
					 "leave out --cpus-a and --cpus-b",
					 member->profile.origin);
		err = filter_cpus(&member->profile, &job->cpus[member->side]);
	}
	err = err ?: require_series(&member->profile, job->series);
	return err ?: profile_check_units(&job->members.items[0].profile, &member->profile);
}

/* The sides may be of different kernels, so a map is for each file that accepts it. */
static struct error *name_member(const struct options *options, struct member *member)
{
	struct name_options names = { .search = options->search, .root = "" };

	vec_for_each(map, &options->values[OPT_MAP]) {
		struct error *misfit;

		names.map = *map;
		misfit = name_profile(&member->profile, &names);
		if (!misfit) {
			member->map = *map;
			return NULL;
		}
		log_note("%s is not used for %s: %s", *map, member->profile.origin,
			 misfit->message);
		error_free(misfit);
	}
	names.map = NULL;
	return name_profile(&member->profile, &names);
}

static struct error *check_maps_are_used(const struct comparison *job)
{
	vec_for_each(map, &job->options->values[OPT_MAP]) {
		bool used = false;

		vec_for_each(member, &job->members)
			used |= member->map && !strcmp(member->map, *map);
		if (!used)
			return error_new("%s names none of the profiles; give one map for each "
					 "profiled kernel, or leave it out",
					 *map);
	}
	return NULL;
}

static void log_gaps(const struct comparison *job, const struct profile *profile)
{
	log_missing_keys(profile, &job->query);
	if (job->series == SERIES_LOCKS)
		warn_of_unseen_locks(NULL, profile);
	if (profile->format == FORMAT_CLASSIC)
		log_note("%s is a classic profile, so its idle loop counts as busy",
			 profile->origin);
}

/* The caller frees the labels and the waits. */
static void label_series(struct labels *labels, struct series *waits, const struct comparison *job,
			 const struct profile *profile)
{
	labels_init(labels, profile, &job->rules);
	*waits = (struct series){};
	if (job->series == SERIES_SAMPLES)
		return;
	*waits = waiting_time(profile, job->series);
	labels->series = waits;
	if (job->series == SERIES_WAITS)
		leave_out_idle_sleep(waits, labels, &(struct query){});
}

static struct error *add_member(struct comparison *job, struct member *member)
{
	struct labels labels;
	struct series waits;
	struct error *err;

	log_audit(&member->profile);
	log_gaps(job, &member->profile);
	if (query_uses(&job->query, KEY_LINE))
		add_source_lines(&member->profile, member->map, &job->options->search);
	setup_add(&job->setup, member->side, &member->profile);
	label_series(&labels, &waits, job, &member->profile);
	err = diff_add(&job->diff, member->side, &labels);
	labels_free(&labels);
	vec_free(&waits);
	return err;
}

static struct error *read_members(struct comparison *job)
{
	struct error *err = NULL;

	vec_for_each(member, &job->members)
		err = err ?: load_member(job, member) ?: name_member(job->options, member);
	err = err ?: check_maps_are_used(job);
	vec_for_each(member, &job->members)
		err = err ?: add_member(job, member);
	return err;
}

static void log_setup(const struct setup *setup)
{
	vec_for_each(setting, &setup->settings) {
		char *a = setting_text(setting, SIDE_A), *b = setting_text(setting, SIDE_B);

		if (setting_differs(setting))
			log_line("set-up differs in %s: A has %s; B has %s", setting->name, a, b);
		free(a);
		free(b);
	}
	if (setup_mixes_sources(setup))
		log_warning(MIXED_SOURCES);
}

static void log_result(const struct comparison *job)
{
	const struct diff *diff = &job->diff;
	const struct diff_side *a = &diff->sides[SIDE_A], *b = &diff->sides[SIDE_B];

	log_line("shares are of %s: %" PRIu64 " in A, %" PRIu64 " in B",
		 job->series == SERIES_SAMPLES ? "non-idle samples" :
		 job->series == SERIES_LOCKS   ? "the time in waits for locks" :
						 "the time in waits, less idle sleep",
		 a->samples, b->samples);
	if (job->series != SERIES_SAMPLES)
		log_line("A-CPUS and B-CPUS are the seconds of waiting in each second");
	if (a->untimed || b->untimed)
		log_note("PMU events and classic counts are not time, so they have no CPU-seconds");
	if (!diff->rows.count)
		log_note("--where matches no non-idle sample");
	log_line("%zu of %zu rows changed by at least %g points and beyond %s",
		 diff->nr_significant, diff->rows.count, job->min_change,
		 job->members.count > NR_SIDES ? "run-to-run noise" : "sampling noise");
	if (diff->rows.count > job->limit)
		log_line("showing the first %" PRIu64 " of %zu", job->limit, diff->rows.count);
}

static json_t *describe(const struct comparison *job)
{
	json_t *files[NR_SIDES] = { json_array(), json_array() }, *warnings = json_array();

	vec_for_each(member, &job->members)
		json_array_append_new(files[member->side], view_meta(&member->profile));
	if (setup_mixes_sources(&job->setup))
		json_array_append_new(warnings, json_string(MIXED_SOURCES));
	return json_pack("{so so sI sI sf so so}", "a", files[SIDE_A], "b", files[SIDE_B],
			 "a_samples", (json_int_t)job->diff.sides[SIDE_A].samples, "b_samples",
			 (json_int_t)job->diff.sides[SIDE_B].samples, "min_change", job->min_change,
			 "differences", view_differences(&job->setup), "warnings", warnings);
}

/* Looks at every row, shown or not. */
static struct error *check_threshold(const struct comparison *job)
{
	size_t failed = 0;

	vec_for_each(row, &job->diff.rows) {
		char *name = NULL;

		if (!row->significant || fabs(row->delta) <= job->fail_above)
			continue;
		for (size_t i = 0; i < job->query.nr_keys; i++)
			append(&name, "%s%s=%s", i ? " " : "", key_name(job->query.keys[i]),
			       row->texts[i]);
		log_line("%s: %+.2f points, from %.2f%% to %.2f%%", name, row->delta,
			 row->percent[SIDE_A], row->percent[SIDE_B]);
		free(name);
		failed++;
	}
	if (!failed)
		return NULL;
	return error_new("%zu row%s changed by more than %g points; if that is expected, raise "
			 "--fail-above or leave rows out with --where",
			 failed, failed == 1 ? "" : "s", job->fail_above);
}

static void join_side(struct profile *joined, const struct comparison *job, enum side side)
{
	char *origins = NULL;

	profile_init(joined, "");
	vec_for_each(member, &job->members) {
		if (member->side != side)
			continue;
		append(&origins, "%s%s", origins ? ", " : "", member->profile.origin);
		joined->format = member->profile.format;
		profile_append(joined, &member->profile);
	}
	joined->origin = profile_string(joined, origins);
	free(origins);
}

static struct error *write_page(const struct comparison *job, const struct table *table,
				const char *path)
{
	struct profile profiles[NR_SIDES];
	struct labels labels[NR_SIDES];
	struct series waits[NR_SIDES];
	struct private_file file;
	struct error *err;

	for (enum side side = 0; side < NR_SIDES; side++) {
		join_side(&profiles[side], job, side);
		label_series(&labels[side], &waits[side], job, &profiles[side]);
	}
	err = html_write_diff(private_file_open(&file), &labels[SIDE_A], &labels[SIDE_B], table,
			      &job->query);
	for (enum side side = 0; side < NR_SIDES; side++) {
		labels_free(&labels[side]);
		vec_free(&waits[side]);
		profile_free(&profiles[side]);
	}
	return private_file_close(&file, path, err);
}

static struct error *compare(struct comparison *job)
{
	const char *page = option(job->options, OPT_HTML);
	struct table table = {};
	struct error *err;

	diff_judge(&job->diff, job->min_change);
	log_setup(&job->setup);
	log_result(job);
	view_diff(&table, &job->diff, job->limit);
	err = page ? write_page(job, &table, page) : NULL;
	if (err || (page && !strcmp(page, "-")))
		table_free(&table);
	else
		print_table(&table, describe(job), job->options);
	return err ?: check_threshold(job);
}

static struct error *run(struct options *options)
{
	struct comparison job = { .options = options, .limit = UINT32_MAX, .fail_above = INFINITY };
	struct error *err;

	job.diff.query = &job.query;
	err = read_flags(&job) ?: choose_sides(&job) ?: read_members(&job) ?: compare(&job);
	vec_for_each(member, &job.members)
		profile_free(&member->profile);
	vec_free(&job.members);
	setup_free(&job.setup);
	diff_free(&job.diff);
	rules_free(&job.rules);
	query_free(&job.query);
	return err;
}

const struct subcommand diff_command = {
	.name = "diff",
	.operands = "A B | A... --vs B...",
	.summary = "Compare profiles, and say which changes are beyond noise",
	.example = "kprof diff old1.data old2.data --vs new1.data new2.data --fail-above 2",
	.options = { OPT_BY, OPT_WHERE, OPT_WAITS, OPT_LOCKS, OPT_LIMIT, OPT_VS, OPT_CPUS_A, OPT_CPUS_B, OPT_MIN_CHANGE,
		     OPT_FAIL_ABOVE, OPT_HTML, OPT_RULES, NAMING_OPTIONS, TABLE_OPTIONS },
	.help = {
		[OPT_WAITS] = "compare time off the CPU, in place of samples",
		[OPT_LOCKS] = "compare time waiting for locks, in place of samples",
		[OPT_MAP] = "a System.map, kallsyms or vmlinux; one for each kernel",
	},
	.least_operands = 1,
	.most_operands = SIZE_MAX,
	.run = run,
};
