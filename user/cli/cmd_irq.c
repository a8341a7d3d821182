// SPDX-License-Identifier: GPL-2.0
/* kprof irq: the timed table of interrupt handlers. */
#include "base/log.h"
#include "cli/subcommands.h"
#include "output/views.h"

static void print_irqs(const struct profile *profile, const struct options *options)
{
	struct table table = {};
	struct irq_table irqs;

	irq_table_build(&irqs, profile);
	vec_for_each(row, &irqs.rows)
		if (row->alone)
			log_note(
				"IRQ %u (%s) loads CPU %u alone, by %.1f%%; see /proc/irq/%u/smp_affinity_list, or use more of the device's queues",
				row->stat.irq, row->stat.name, row->stat.cpu, row->percent,
				row->stat.irq);
	view_irqs(&table, profile, &irqs);
	print_table(&table, view_meta(profile), options);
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
	.options = { OPT_CPUS, NAMING_OPTIONS, TABLE_OPTIONS },
	.most_operands = 1,
	.run = run,
};
