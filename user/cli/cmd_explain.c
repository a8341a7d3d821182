// SPDX-License-Identifier: GPL-2.0
/* kprof explain: what matters in one profile, or why a unit of work costs more in another. */
#include <stdarg.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/sides.h"
#include "cli/subcommands.h"
#include "output/view_explain.h"
#include "output/views.h"

#define OWNERS_SHOWN 8

/* Beside CSV, the prose goes to standard error. */
static void PRINTF_LIKE(2, 3) say(const struct options *options, const char *format, ...)
{
	char *text, *safe;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	safe = safe_text(text);
	if (is_for_people(options))
		puts(safe);
	else if (option(options, OPT_CSV) && *text)
		log_line("%s", text);
	free(safe);
	free(text);
}

static void say_findings(const struct options *options, const struct findings *findings,
			 const struct profile *profile, const char *lead)
{
	vec_for_each(finding, &findings->all) {
		char *command = finding_command(finding, profile);

		say(options, "* %s%s.", lead, finding->text);
		say(options, "  Next: %s", command);
		free(command);
	}
}

static void print_one(const struct options *options, struct labels *labels, uint64_t limit)
{
	json_t *meta = view_meta(labels->profile), *all = json_array();
	struct findings findings;
	struct table table = {};

	findings_build(&findings, labels);
	view_findings(all, &findings, labels->profile, NULL);
	json_object_update_new(meta, json_pack("{so so so}", "findings", all, "limit",
					       json_text(findings.limit), "more",
					       json_text(findings.more ?: "")));
	view_owners(&table, labels, limit);
	print_table(&table, meta, options);
	say(options, "%s", "");
	say(options, "Limit: %s.", findings.limit);
	say(options, findings.all.count ? "Findings:" : "Findings: none.");
	say_findings(options, &findings, labels->profile, "");
	if (findings.more)
		say(options, "To learn more, %s.", findings.more);
	findings_free(&findings);
}

static struct error *explain_one(const struct options *options, const struct rules *rules)
{
	uint64_t limit = is_for_people(options) ? OWNERS_SHOWN : UINT32_MAX;
	struct error *err = option_integer(options, OPT_LIMIT, 1, UINT32_MAX, &limit);
	struct profile profile = {};
	struct labels labels;

	if (!err && option(options, OPT_PER))
		err = usage_error(
			"--per is for a comparison; give a second file, or use kprof report --per");
	err = err ?: open_profile(&profile, options->operands[0], options);
	if (!err && profile.format == FORMAT_CLASSIC)
		err = error_new(
			"%s is a classic profile, which has only addresses; use kprof record",
			profile.origin);
	if (!err) {
		labels_init(&labels, &profile, rules);
		print_one(options, &labels, limit);
		labels_free(&labels);
	}
	profile_free(&profile);
	return err;
}

struct comparison {
	struct sides sides;
	struct causes causes;
	VEC(struct findings) findings; /* by member */
};

/* A side's limit is that of its first file. */
static const struct findings *first_of(const struct comparison *job, enum side side)
{
	size_t i = 0;

	while (job->sides.members.items[i].side != side)
		i++;
	return &job->findings.items[i];
}

static const char *advice_of(const struct comparison *job)
{
	const char *longest = "";

	vec_for_each(findings, &job->findings)
		if (findings->more && strlen(findings->more) > strlen(longest))
			longest = findings->more;
	return longest;
}

static json_t *describe(const struct comparison *job)
{
	json_t *meta = sides_meta(&job->sides), *all = json_array();
	const struct cause_row *total = &job->causes.total;

	for (size_t i = 0; i < job->findings.count; i++)
		view_findings(all, &job->findings.items[i], &job->sides.members.items[i].profile,
			      job->sides.members.items[i].side == SIDE_A ? "a" : "b");
	json_object_update_new(meta, json_pack("{sf sf sf sf sb so so so so}", "a_ns",
					       total->ns[SIDE_A], "b_ns", total->ns[SIDE_B],
					       "delta_ns", total->delta_ns, "ci95", total->ci95,
					       "significant", total->significant, "findings", all,
					       "a_limit", json_text(first_of(job, SIDE_A)->limit),
					       "b_limit", json_text(first_of(job, SIDE_B)->limit),
					       "more", json_text(advice_of(job))));
	return meta;
}

static void print_comparison(const struct options *options, const struct comparison *job)
{
	const struct cause_row *total = &job->causes.total;
	char costs[4][CELL_TEXT_SIZE];
	struct table table = {};

	say(options, "Each %s takes %s of CPU time in A, and %s in B: %s%s +/- %s (%+.1f%%)%s.",
	    per_noun(&job->sides.per), format_cost(costs[0], total->ns[SIDE_A]),
	    format_cost(costs[1], total->ns[SIDE_B]), total->delta_ns < 0 ? "" : "+",
	    format_cost(costs[2], total->delta_ns), format_cost(costs[3], total->ci95),
	    percent(total->delta_ns, total->ns[SIDE_A]),
	    job->causes.rows.count > 1 ? "" : ", and no cause stands out from the noise");
	say(options, "%s", "");
	view_causes(&table, &job->causes);
	print_table(&table, describe(job), options);
	say(options, "%s", "");
	say(options, "Limit of A: %s.", first_of(job, SIDE_A)->limit);
	say(options, "Limit of B: %s.", first_of(job, SIDE_B)->limit);
	for (enum side side = 0; side < NR_SIDES; side++)
		say_findings(options, first_of(job, side),
			     &job->sides.members.items[first_of(job, side) - job->findings.items]
				      .profile,
			     side == SIDE_A ? "In A: " : "In B: ");
	if (*advice_of(job))
		say(options, "To learn more, %s.", advice_of(job));
}

static void weigh_members(struct comparison *job, const struct rules *rules)
{
	vec_for_each(member, &job->sides.members) {
		struct findings findings;
		struct labels labels;

		labels_init(&labels, &member->profile, rules);
		causes_add(&job->causes, member->side, &labels, member->units);
		findings_build(&findings, &labels);
		vec_push(&job->findings, findings);
		labels_free(&labels);
	}
	causes_judge(&job->causes);
}

static void note_choice(const struct per *per)
{
	char *unit = per_text(per);

	if (per->type == PER_SECONDS)
		log_note(
			"no counter is busy on both sides, so costs are for each second; give --per NA,NB with the operations that each did");
	else
		log_note("the busiest unit of work is %s; --per chooses another", unit);
	free(unit);
}

static struct error *explain_two(const struct options *options, const struct rules *rules)
{
	struct comparison job = {};
	struct error *err =
		option(options, OPT_CPUS) || option(options, OPT_LIMIT) ?
			usage_error(
				"-C and -n are for one file; narrow a comparison with --cpus-a and --cpus-b") :
			NULL;

	err = err						      ?:
		      sides_read(&job.sides, options, SERIES_SAMPLES) ?:
		      sides_count_units(&job.sides, options, true);
	if (!err) {
		if (!option(options, OPT_PER))
			note_choice(&job.sides.per);
		json_decref(sides_notes(&job.sides));
		weigh_members(&job, rules);
		print_comparison(options, &job);
	}
	vec_for_each(findings, &job.findings)
		findings_free(findings);
	vec_free(&job.findings);
	causes_free(&job.causes);
	sides_free(&job.sides);
	return err;
}

static struct error *run(struct options *options)
{
	static char *only_default[] = { DEFAULT_FILE, NULL };
	static const enum option_id of_sides[] = { OPT_VS, OPT_TIME_A, OPT_TIME_B, OPT_CPUS_A,
						   OPT_CPUS_B };
	bool two = options->nr_operands > 1;
	struct rules rules = {};
	struct error *err = read_rules(&rules, options);

	for (size_t i = 0; i < ARRAY_SIZE(of_sides); i++)
		two |= !!option(options, of_sides[i]);
	if (two && !options->nr_operands) {
		options->operands = only_default;
		options->nr_operands = 1;
	}
	err = err ?: two ? explain_two(options, &rules) : explain_one(options, &rules);
	rules_free(&rules);
	return err;
}

const struct subcommand explain_command = {
	.name = "explain",
	.operands = "[FILE] | A B | A... --vs B...",
	.summary = "Say what matters in a recording, or why work costs more in another",
	.example = "kprof explain one-cpu.data two-cpus.data --per packets:eth0",
	.options = { SIDE_OPTIONS, OPT_CPUS, OPT_LIMIT, OPT_RULES, NAMING_OPTIONS, TABLE_OPTIONS },
	.help = {
		[OPT_LIMIT] = "of one file, the first N owners (default 8)",
		[OPT_MAP] = "a System.map, kallsyms or vmlinux; one for each kernel",
	},
	.most_operands = SIZE_MAX,
	.run = run,
};
