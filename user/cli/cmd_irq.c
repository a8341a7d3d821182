// SPDX-License-Identifier: GPL-2.0
/* kprof irq: the timed table of interrupt handlers. */
#include <inttypes.h>

#include "base/alloc.h"
#include "base/log.h"
#include "cli/subcommands.h"
#include "output/views.h"

static void warn_of_gaps(json_t *meta, const struct profile *profile, const struct irq_table *irqs)
{
	uint64_t untraced = 0;

	vec_for_each(run, &profile->runs)
		vec_for_each(cpu, &run->cpus)
			untraced += cpu->irqs_untraced;
	if (untraced)
		add_warning(
			meta,
			xasprintf(
				"this table is incomplete: %" PRIu64
				" interrupts came from the hypervisor, as Hyper-V's devices' do, and passed no tracepoint; see HYP in /proc/interrupts, and use the nmi source to sample them",
				untraced));
	vec_for_each(row, &irqs->rows)
		if (row->stat.estimated > row->stat.count / 100)
			add_warning(
				meta,
				xasprintf(
					"%.0f%% of the runs of IRQ %u's thread on CPU %u followed one another with no sleep, so their p99 and max are estimates; the count and total hold",
					percent(row->stat.estimated, row->stat.count),
					row->stat.irq, row->stat.cpu));
}

static void print_irqs(const struct profile *profile, const struct options *options)
{
	json_t *meta = view_meta(profile);
	struct table table = {};
	struct irq_table irqs;

	irq_table_build(&irqs, profile, TIMINGS_IRQS);
	vec_for_each(row, &irqs.rows)
		if (row->alone)
			log_note(
				"IRQ %u (%s) loads CPU %u alone, by %.1f%%; see /proc/irq/%u/smp_affinity_list, or use more of the device's queues",
				row->stat.irq, row->stat.name, row->stat.cpu, row->percent,
				row->stat.irq);
	warn_of_gaps(meta, profile, &irqs);
	view_irqs(&table, profile, &irqs);
	print_table(&table, meta, options);
	irq_table_free(&irqs);
}

static struct error *run(struct options *options)
{
	struct profile profile;
	struct error *err = open_profile(&profile, options->operands[0], options);

	if (!err && !profile.irqs.count && !(profile.runs.items[0].flags & KPROF_RUN_IRQS))
		err = error_new(
			"%s has no handler timings; they need kprof.ko, on a kernel with CONFIG_TRACEPOINTS",
			profile.origin);
	if (!err)
		print_irqs(&profile, options);
	profile_free(&profile);
	return err;
}

const struct subcommand irq_command = {
	.name = "irq",
	.operands = "[FILE]",
	.summary = "Time each interrupt handler, softirq and handler thread on each CPU",
	.example = "kprof reset; sleep 10; kprof irq /dev/kprof",
	.options = { OPT_TIME, OPT_CPUS, NAMING_OPTIONS, TABLE_OPTIONS },
	.most_operands = 1,
	.run = run,
};
