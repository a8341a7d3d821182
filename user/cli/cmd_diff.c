// SPDX-License-Identifier: GPL-2.0
/* kprof diff: what changed between two profiles, or two sets of them, beyond noise. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "analysis/filter.h"
#include "analysis/waiter.h"
#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/load.h"
#include "cli/names.h"
#include "cli/private_file.h"
#include "cli/sides.h"
#include "cli/subcommands.h"
#include "output/html.h"
#include "output/view_diff.h"
#include "output/views.h"
#include "profile/merge.h"
#include "symbols/lines.h"

#define DEFAULT_MIN_CHANGE 0.5

struct comparison {
	const struct options *options;
	struct query query;
	struct rules rules;
	enum series_id series;
	uint64_t limit;
	double min_change, fail_above;
	struct sides sides;
	struct diff diff;
	json_t *notes; /* the lines that go with the table */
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
	vec_for_each(list, &options->values[OPT_BY])
		err = err ?: query_add_keys(&job->query, *list);
	if (!err && !job->query.nr_keys)
		err = query_add_keys(&job->query, default_keys[job->series]);
	vec_for_each(text, &options->values[OPT_WHERE])
		err = err ?: query_add_condition(&job->query, *text);
	return err ?: read_rules(&job->rules, options);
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

	log_gaps(job, &member->profile);
	if (query_uses(&job->query, KEY_LINE))
		add_source_lines(&member->profile, member->map, &job->options->search);
	label_series(&labels, &waits, job, &member->profile);
	err = diff_add(&job->diff, member->side, &labels, member->units);
	labels_free(&labels);
	vec_free(&waits);
	return err;
}

static struct error *read_members(struct comparison *job)
{
	struct error *err = sides_read(&job->sides, job->options, job->series) ?:
				    sides_count_units(&job->sides, job->options, false);

	vec_for_each(member, &job->sides.members)
		err = err ?: add_member(job, member);
	return err;
}

static void PRINTF_LIKE(2, 3) note(const struct comparison *job, const char *format, ...)
{
	va_list args;
	char *line;

	va_start(args, format);
	line = xvasprintf(format, args);
	va_end(args);
	log_line("%s", line);
	json_array_append_new(job->notes, json_text(line));
	free(line);
}

static void note_result(const struct comparison *job)
{
	const struct diff *diff = &job->diff;
	const struct diff_side *a = &diff->sides[SIDE_A], *b = &diff->sides[SIDE_B];

	if (job->sides.has_unit)
		note(job, "times are for each %s, and a point is 1%% of A's %.1f ns",
		     per_noun(&job->sides.per), diff->unit_ns);
	else
		note(job, "shares are of %s: %" PRIu64 " in A, %" PRIu64 " in B",
		     job->series == SERIES_SAMPLES ? "non-idle samples" :
		     job->series == SERIES_LOCKS   ? "the time in waits for locks" :
						     "the time in waits, less idle sleep",
		     a->samples, b->samples);
	if (job->series != SERIES_SAMPLES)
		note(job, "A-CPUS and B-CPUS are the seconds of waiting in each second");
	if (a->untimed || b->untimed)
		note(job,
		     "note: PMU events and classic counts are not time, so they have no CPU-seconds");
	if (!diff->rows.count)
		note(job, "note: --where matches no non-idle sample");
	note(job, "%zu of %zu rows changed by at least %g points and beyond %s",
	     diff->nr_significant, diff->rows.count, job->min_change,
	     job->sides.members.count > NR_SIDES ? "run-to-run noise" : "sampling noise");
	if (diff->rows.count > job->limit)
		note(job, "showing the first %" PRIu64 " of %zu", job->limit, diff->rows.count);
}

static json_t *describe(const struct comparison *job)
{
	json_t *meta = sides_meta(&job->sides);

	json_object_update_new(meta,
			       json_pack("{sI sI sf}", "a_samples",
					 (json_int_t)job->diff.sides[SIDE_A].samples, "b_samples",
					 (json_int_t)job->diff.sides[SIDE_B].samples, "min_change",
					 job->min_change));
	return meta;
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
	vec_for_each(member, &job->sides.members) {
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
			      &job->query, job->notes);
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
	job->notes = sides_notes(&job->sides);
	note_result(job);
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
	err = read_flags(&job) ?: read_members(&job) ?: compare(&job);
	sides_free(&job.sides);
	json_decref(job.notes);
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
	.options = { OPT_BY, OPT_WHERE, OPT_WAITS, OPT_LOCKS, OPT_LIMIT, SIDE_OPTIONS, OPT_MIN_CHANGE,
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
