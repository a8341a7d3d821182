// SPDX-License-Identifier: GPL-2.0
/* Turns an interrupted register set into a key, and counts it. */
#include <linux/hardirq.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "sample.h"

DEFINE_PER_CPU_ALIGNED(struct sampler, kprof_sampler);

void sample_init(void (*request_fold)(struct irq_work *work))
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		init_irq_work(&per_cpu(kprof_sampler, cpu).fold_request, request_fold);
}

void sample_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(kprof_sampler, cpu).fold_request);
}

void sample_set_bank(struct bank *bank)
{
	struct sampler *sampler = this_cpu_ptr(&kprof_sampler);
	u64 now = ktime_get_ns();

	if (sampler->bank)
		sampler->bank->tally.active_ns += now - sampler->since_ns;
	sampler->since_ns = now;
	WRITE_ONCE(sampler->bank, bank);
}

/* The tick itself holds one level of the hardirq count, as an interrupt and as an NMI. */
static enum kprof_context kernel_context(void)
{
	if (hardirq_count() > HARDIRQ_OFFSET)
		return KPROF_CONTEXT_HARDIRQ;
	if (in_serving_softirq())
		return KPROF_CONTEXT_SOFTIRQ;
	return is_idle_task(current) ? KPROF_CONTEXT_IDLE : KPROF_CONTEXT_KERNEL;
}

static void request_fold_if_filling(struct bank *bank, const struct histogram *table)
{
	if (bank->fold_requested || !histogram_half_full(table))
		return;
	bank->fold_requested = true;
	irq_work_queue(&this_cpu_ptr(&kprof_sampler)->fold_request);
}

static __always_inline void count_key(struct bank *bank, const u64 *key, u32 words, u64 count)
{
	struct sample_value *value = histogram_get(&bank->samples, key, words);

	if (unlikely(!value)) {
		bank->tally.dropped[KPROF_DROP_TABLE_FULL] += count;
		return;
	}
	if (!value->count)
		request_fold_if_filling(bank, &bank->samples);
	value->count += count;
}

void sample_take(struct pt_regs *regs, enum kprof_kind kind, u64 count)
{
	struct bank *bank = this_cpu_read(kprof_sampler.bank);
	union sample_head head = { .word = 0 };
	u64 key[2];

	bank->tally.taken += count;
	if (unlikely(!regs)) {
		bank->tally.dropped[KPROF_DROP_NO_REGS] += count;
		return;
	}

	head.kind = kind;
	if (user_mode(regs)) {
		head.context = KPROF_CONTEXT_USER;
		count_key(bank, &head.word, 1, count);
		return;
	}
	head.context = kernel_context();
	head.kernel_depth = 1;
	key[0] = head.word;
	key[1] = instruction_pointer(regs);
	count_key(bank, key, 2, count);
}

void sample_miss(enum kprof_miss cause, u64 periods)
{
	this_cpu_read(kprof_sampler.bank)->tally.missed[cause] += periods;
}
