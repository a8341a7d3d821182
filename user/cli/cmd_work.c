// SPDX-License-Identifier: GPL-2.0
/* kprof work: the timed table of deferred work and IPIs. */
#include <inttypes.h>

#include "base/alloc.h"
#include "base/log.h"
#include "cli/subcommands.h"
#include "output/view_work.h"
#include "output/views.h"

static const struct {
	uint32_t flag;
	const char *warning;
} gaps[] = {
	{ KPROF_RUN_NO_TASKLETS,
	  "this kernel does not trace tasklets, so they have no rows; 'kprof irq' has their sum, and 'kprof report --by owner' their drivers" },
	{ KPROF_RUN_NO_IPIS,
	  "this kernel does not trace IPIs, so they have no rows; see 'kprof irq' and /proc/interrupts" },
	{ KPROF_RUN_NO_IPI_CALLBACKS,
	  "this kernel does not name IPIs' callbacks, so their time is in their IPI's row; use Linux 6.5 or later, or CONFIG_KPROBES" },
	{ KPROF_RUN_NO_IRQ_WORK,
	  "this kernel does not name irq_work callbacks, so their time is in their IPI's row; build it with CONFIG_KPROBES" },
};

static void warn_of_gaps(json_t *meta, const struct profile *profile)
{
	uint64_t untimed = 0;
	uint32_t flags = 0;

	vec_for_each(run, &profile->runs)
		flags |= run->flags;
	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++)
		if (flags & gaps[i].flag)
			add_warning(meta, xstrdup(gaps[i].warning));
	if (flags & KPROF_RUN_FEW_IPI_CALLBACKS)
		log_note("before Linux 6.5, callbacks that share one IPI stay in that IPI's row");
	vec_for_each(stat, &profile->work)
		untimed += stat->estimated;
	if (untimed)
		add_warning(
			meta,
			xasprintf(
				"%" PRIu64
				" NAPI polls were counted but not timed, as a busy poll's start is not traced; see 'kprof report --by owner' for their time",
				untimed));
}

static void print_work(struct labels *labels, size_t limit, const struct options *options)
{
	json_t *meta = view_meta(labels->profile);
	struct table table = {};

	if (option(options, OPT_SENDERS)) {
		view_senders(&table, labels, limit);
	} else {
		warn_of_gaps(meta, labels->profile);
		view_work(&table, labels, limit);
	}
	print_table(&table, meta, options);
}

static struct error *check_profile(const struct profile *profile, const struct options *options)
{
	if (!profile_all_have(profile, KPROF_RUN_WORK))
		return error_new("%s%s has no timings of deferred work; use 'kprof record --work'",
				 profile->runs.count > 1 ? "a run in " : "", profile->origin);
	if (option(options, OPT_SENDERS) && profile_all_have(profile, KPROF_RUN_NO_SENDERS))
		return error_new(
			"this kernel does not say who sends IPIs; use an SMP kernel from Linux 6.5 on");
	return NULL;
}

static struct error *run(struct options *options)
{
	struct profile profile = {};
	struct rules rules = {};
	struct labels labels;
	uint64_t limit = UINT32_MAX;
	struct error *err = option_integer(options, OPT_LIMIT, 1, UINT32_MAX, &limit);

	err = err ?: read_rules(&rules, options);
	err = err ?: open_profile(&profile, options->operands[0], options);
	err = err ?: check_profile(&profile, options);
	if (!err) {
		labels_init(&labels, &profile, &rules);
		print_work(&labels, limit, options);
		labels_free(&labels);
	}
	profile_free(&profile);
	rules_free(&rules);
	return err;
}

const struct subcommand work_command = {
	.name = "work",
	.operands = "[FILE]",
	.summary = "Time each IPI, tasklet, timer, NAPI poll and work item on each CPU",
	.example = "kprof record --work -d 10 && kprof work -n 20",
	.options = { OPT_TIME, OPT_CPUS, OPT_SENDERS, OPT_LIMIT, OPT_RULES, NAMING_OPTIONS,
		     TABLE_OPTIONS },
	.most_operands = 1,
	.run = run,
};
