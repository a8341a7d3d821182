// SPDX-License-Identifier: GPL-2.0
/* Turns an interrupted register set into a key, and counts it. */
#include <linux/kernel_stat.h>
#include <linux/ktime.h>

#include "compat.h"
#include "names.h"
#include "sample.h"
#include "stacks.h"
#include "waits.h"

DEFINE_PER_CPU_ALIGNED(struct sampler, kprof_sampler);

void sample_init(void (*request_fold)(struct irq_work *work))
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		compat_init_hard_irq_work(&per_cpu(kprof_sampler, cpu).fold_request, request_fold);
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
	u64 steal_ns = kcpustat_this_cpu->cpustat[CPUTIME_STEAL];
	unsigned int untraced = arch_untraced_irqs();
	u64 now = ktime_get_ns();

	if (sampler->bank) {
		struct tally *tally = &sampler->bank->tally;

		tally->active_ns += now - sampler->since_ns;
		tally->steal_ns += steal_ns - sampler->steal_ns;
		tally->irqs_untraced += untraced - sampler->irqs_untraced;
	}
	sampler->since_ns = now;
	sampler->steal_ns = steal_ns;
	sampler->irqs_untraced = untraced;
	WRITE_ONCE(sampler->bank, bank);
}

void sample_request_fold(struct bank *bank)
{
	if (bank->fold_requested)
		return;
	bank->fold_requested = true;
	irq_work_queue(&this_cpu_ptr(&kprof_sampler)->fold_request);
}

static __always_inline void count_key(struct bank *bank, const u64 *key, u32 words, u64 count,
				      u64 now)
{
	struct sample_value *value = histogram_get(&bank->samples, key, words);

	if (unlikely(!value)) {
		bank->tally.dropped[KPROF_DROP_TABLE_FULL] += count;
		return;
	}
	if (!value->count) {
		value->first_ns = now;
		if (histogram_half_full(&bank->samples))
			sample_request_fold(bank);
	}
	value->last_ns = now;
	value->count += count;
}

/* With no room, the last moment grows instead. */
static void count_moment(struct bank *bank, enum kprof_context context, u64 count, u64 now)
{
	u64 number = now >> KPROF_MOMENT_SHIFT;

	if (unlikely(bank->moment->number != number) &&
	    bank->moment < bank->moments + BANK_MOMENTS - 1) {
		*++bank->moment = (struct moment){ .number = number };
		if (bank->moment > bank->moments + BANK_MOMENTS / 2)
			sample_request_fold(bank);
	}
	bank->moment->counts[context] += count;
}

/* regs is NULL for a charged sample, whose handler is all that is known of its stack. */
static noinline void record(struct bank *bank, union sample_head head, unsigned long address,
			    struct pt_regs *regs, u64 count, u64 now)
{
	struct recorded_key *key = &bank->key;

	count_moment(bank, head.context, count, now);
	key->head = head;
	key->frames[0] = address;
	if (head.context == KPROF_CONTEXT_USER && !(head.flags & KPROF_SAMPLE_GUEST))
		key->head.user_depth = 1;
	if (bank->stacks && regs && !(head.flags & KPROF_SAMPLE_GUEST))
		stack_walk(key, regs, bank->orc);
	identify_task(&key->origin.task, current, bank->namespace);
	activity_of(&key->origin.activity, current, head.context == KPROF_CONTEXT_KERNEL);
	if (head.context == KPROF_CONTEXT_USER)
		key->origin.activity.faults = current->min_flt + current->maj_flt;

	/* The same call twice, so that the commoner length is a constant. */
	if (key->head.kernel_depth + key->head.user_depth == 1)
		count_key(bank, &key->head.word, WORDS(offsetof(struct recorded_key, frames[1])),
			  count, now);
	else
		count_key(bank, &key->head.word, recorded_key_words(key), count, now);
}

static __always_inline void count_address(struct bank *bank, union sample_head head,
					  unsigned long address, struct pt_regs *regs, u64 count,
					  u64 now)
{
	const u64 key[] = { head.word, address };

	if (bank->namespace)
		record(bank, head, address, regs, count, now);
	else if (head.kernel_depth)
		count_key(bank, key, 2, count, now);
	else
		count_key(bank, key, 1, count, now);
}

void sample_take(struct pt_regs *regs, enum kprof_kind kind, u64 count, u64 now)
{
	struct bank *bank = this_cpu_read(kprof_sampler.bank);
	union sample_head head = { .word = 0 };

	bank->tally.taken += count;
	if (unlikely(!regs)) {
		bank->tally.dropped[KPROF_DROP_NO_REGS] += count;
		return;
	}
	head.kind = kind;
	head.context = sample_context(regs);
	if (head.context != KPROF_CONTEXT_USER) {
		head.irq = this_cpu_read(kprof_sampler.irq[head.context]);
		head.kernel_depth = 1;
	} else if (unlikely(!user_mode(regs))) {
		head.flags = KPROF_SAMPLE_GUEST;
	}
	count_address(bank, head, instruction_pointer(regs), regs, count, now);
}

void sample_charge(unsigned int irq, void *handler, u64 count, u64 now)
{
	struct bank *bank = this_cpu_read(kprof_sampler.bank);
	const union sample_head head = {
		.context = KPROF_CONTEXT_HARDIRQ,
		.kind = KPROF_KIND_CHARGED,
		.kernel_depth = 1,
		.irq = irq + 1,
	};

	bank->tally.taken += count;
	count_address(bank, head, function_address(handler), NULL, count, now);
}

void sample_miss(enum kprof_miss cause, u64 periods)
{
	this_cpu_read(kprof_sampler.bank)->tally.missed[cause] += periods;
	if (periods)
		waits_note_stall(periods);
}
