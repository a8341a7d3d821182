// SPDX-License-Identifier: GPL-2.0
/*
 * Notes code that mremap() moves. The kernel writes no perf record of that, so the recorder would
 * give it the names of the file that was last at its new address.
 */
#include <linux/kprobes.h>
#include <linux/ktime.h>
#include <linux/mm.h>

#include "collect/collector.h"
#include "arch/arch.h"

#if defined(CONFIG_KPROBES) && defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
struct move {
	u64 time_ns, start, size, pid;
};

/* Its arguments begin with a pointer to the old VMA's pointer, the new address and the length. */
static int copying_vma(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct **from = (void *)arch_argument(regs, 0), *vma;
	unsigned long vm_flags, flags;
	struct bank *bank;

	if (get_kernel_nofault(vma, from) ||
	    copy_from_kernel_nofault(&vm_flags, &vma->vm_flags, sizeof(vm_flags)) ||
	    !(vm_flags & VM_EXEC))
		return 0;
	local_irq_save(flags);
	bank = this_bank();
	if (bank) {
		struct histogram *table = &bank->parts[COLLECT_MOVES].table;
		const struct move move = { ktime_get_mono_fast_ns(), arch_argument(regs, 1),
					   arch_argument(regs, 2),
					   task_tgid_nr_ns(current, bank->namespace) };

		histogram_get(table, (const u64 *)&move, WORDS(sizeof(move)));
		if (histogram_half_full(table))
			sample_request_flush(bank);
	}
	local_irq_restore(flags);
	return 0;
}

/*
 * Having this keeps the probe a breakpoint. To make it a jump, the kernel would hold text_mutex until
 * every task has slept, so a loop in a driver would keep the recording from stopping.
 */
static void after_probe(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe probe;

static bool plant(unsigned int offset)
{
	probe = (struct kprobe){ .symbol_name = "copy_vma",
				 .offset = offset,
				 .pre_handler = copying_vma };
	/* A probe that ftrace calls is never a jump, and with this handler would claim the function. */
	if (IS_ENABLED(CONFIG_OPTPROBES) && (offset || !IS_ENABLED(CONFIG_KPROBES_ON_FTRACE)))
		probe.post_handler = after_probe;
	if (register_kprobe(&probe))
		probe.pre_handler = NULL;
	return probe.pre_handler;
}

/* A recording can do without the probe. */
static int moves_start(struct collect_setup *setup)
{
	static const u8 offsets[] = ARCH_ENTRY_PROBE_OFFSETS;
	unsigned int i = 0;

	while (i < ARRAY_SIZE(offsets) && !plant(offsets[i]))
		i++;
	return 0;
}

static void moves_stop(void)
{
	if (probe.pre_handler)
		unregister_kprobe(&probe);
}

static bool moves_is_on(const struct collect_setup *setup)
{
	return setup->config_flags & KPROF_CONFIG_IDS;
}

static struct part_layout moves_layout(const struct collect_setup *setup)
{
	return (struct part_layout){ SZ_8K, sizeof(u64) };
}

static void moves_flush(struct store *store, unsigned int cpu, struct bank *bank)
{
	struct histogram_entry *entry;

	histogram_for_each(&bank->parts[COLLECT_MOVES].table, entry)
		store_get(store, STORE_COLLECTED + COLLECT_MOVES, entry->key, sizeof(struct move),
			  sizeof(u64));
}

static void moves_output(struct output *out, struct histogram_entry *entry)
{
	const struct move *move = (void *)entry->key;
	struct kprof_move_record record = {
		.time_ns = move->time_ns, .start = move->start, .size = move->size, .pid = move->pid
	};

	output_record(out, KPROF_RECORD_MOVE, &record, sizeof(record), NULL, 0);
}

const struct collector moves_collector = {
	.is_on = moves_is_on,
	.layout = moves_layout,
	.start = moves_start,
	.stop = moves_stop,
	.flush = moves_flush,
	.output = moves_output,
};
#else
static bool never(const struct collect_setup *setup)
{
	return false;
}

const struct collector moves_collector = { .is_on = never };
#endif
