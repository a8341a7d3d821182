// SPDX-License-Identifier: GPL-2.0
/* kprof latency: the longest stretches in which a CPU could not do what it was asked to. */
#include <inttypes.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/subcommands.h"
#include "output/view_locks.h"
#include "output/views.h"

#define STACKS_SHOWN 3
#define NS_PER_MS 1e6

/* Two ticks are at most two periods apart. */
static void log_resolution(json_t *meta, const struct profile *profile)
{
	uint64_t period_ns = 0;
	bool blind = false;

	vec_for_each(run, &profile->runs) {
		period_ns = MAX(period_ns, run->period_ns);
		vec_for_each(cpu, &run->cpus)
			blind |= cpu->source == KPROF_SOURCE_PMU && !(cpu->flags & KPROF_CPU_NMI);
	}
	json_object_set_new(meta, "least_ns", json_integer(KPROF_LEAST_LATENCY_NS));
	json_object_set_new(meta, "resolution_ns", json_integer(MIN(period_ns, INT32_MAX) * 2));
	if (period_ns)
		log_line(
			"an irqs-off length is a lower bound, timed from the first tick that it held off: at this rate it may be %.2g ms longer, and a section shorter than that may go unseen; a higher -F resolves more",
			2 * period_ns / NS_PER_MS);
	else if (!blind)
		log_line(
			"an irqs-off length is a lower bound, timed from the first sample in it; a smaller --period resolves more");
	if (blind)
		add_warning(
			meta,
			xstrdup("this PMU raises no NMIs, so it does not time irqs-off sections; use --source timer"));
	if (!profile_all_have(profile, KPROF_RUN_WAKERS))
		log_note("wake-up delays need 'kprof record --wall'");
}

static void log_pauses(json_t *meta, const struct latency_table *latencies)
{
	const struct latency_row *doubtful = &latencies->unwitnessed;

	json_object_set_new(meta, "longest_pause_ns",
			    json_integer(MIN(latencies->longest_pause_ns, INT64_MAX)));
	if (latencies->longest_pause_ns)
		log_note(
			"a hypervisor, firmware or an untimed interrupt stopped a CPU for up to %.1f ms; such pauses are not listed, nor are %" PRIu64
			" stretches that they explain by chance; --work times IPIs and timer callbacks too",
			latencies->longest_pause_ns / NS_PER_MS, latencies->put_down_to_pauses);
	if (doubtful->worst)
		add_warning(
			meta,
			xasprintf(
				"a stretch of %.0f ms in %s at %.3f s is not listed: with no other CPU ticking, it cannot be told from a hypervisor's pause; on real hardware it is real",
				doubtful->worst->max_ns / NS_PER_MS, doubtful->site,
				doubtful->worst->at_ns / 1e9));
}

static void print_stacks(struct labels *labels, const struct latency_table *latencies, size_t count)
{
	for (size_t i = 0; i < MIN(count, latencies->rows.count); i++) {
		const struct latency_row *row = &latencies->rows.items[i];
		char *stack = latency_stack(labels, row->worst), *safe = safe_text(stack);
		char *site = safe_text(row->site), *frame;

		if (*safe)
			printf("\nThe worst %s of %s on CPU %u:\n",
			       latency_type_name(row->worst->type), site, row->worst->cpu);
		while (*safe) {
			frame = strrchr(safe, ';') ?: safe;
			printf("    %s\n", frame + (*frame == ';'));
			*frame = '\0';
		}
		free(site);
		free(safe);
		free(stack);
	}
}

static void print_latency(struct labels *labels, size_t limit, const struct options *options)
{
	json_t *meta = view_meta(labels->profile);
	struct latency_table latencies;
	struct table table = {};

	latency_table_build(&latencies, labels);
	log_resolution(meta, labels->profile);
	log_pauses(meta, &latencies);
	if (!latencies.rows.count)
		log_note("nothing was seen to take %d us or more", KPROF_LEAST_LATENCY_NS / 1000);
	if (latencies.rows.count > limit)
		log_line("showing the first %zu of %zu", limit, latencies.rows.count);
	view_latency(&table, labels, &latencies, limit);
	print_table(&table, meta, options);
	if (!option(options, OPT_JSON) && !option(options, OPT_CSV))
		print_stacks(labels, &latencies, option(options, OPT_LIMIT) ? limit : STACKS_SHOWN);
	latency_table_free(&latencies);
}

static struct error *run(struct options *options)
{
	struct profile profile = {};
	struct rules rules = {};
	struct labels labels;
	uint64_t limit = UINT32_MAX;
	struct error *err = option_integer(options, OPT_LIMIT, 1, UINT32_MAX, &limit);

	err = err ?: open_profile(&profile, options->operands[0], options);
	if (!err && !profile_all_have(&profile, KPROF_RUN_LATENCY))
		err = error_new(
			"%s%s has no latencies, as it is from an older module or /proc/profile; record again with this kprof.ko, or see the longest handlers with 'kprof irq'",
			profile.runs.count > 1 ? "a run in " : "", profile.origin);
	if (!err) {
		labels_init(&labels, &profile, &rules);
		print_latency(&labels, limit, options);
		labels_free(&labels);
	}
	profile_free(&profile);
	return err;
}

const struct subcommand latency_command = {
	.name = "latency",
	.operands = "[FILE]",
	.summary = "List the longest interrupts-off sections, handlers, softirqs and wake-up delays",
	.example = "kprof record -g --wall -d 10 && kprof latency -n 5",
	.options = { OPT_TIME, OPT_CPUS, OPT_LIMIT, NAMING_OPTIONS, TABLE_OPTIONS },
	.help = {
		[OPT_LIMIT] = "only the first N rows, each with its stack",
	},
	.most_operands = 1,
	.run = run,
};
