// SPDX-License-Identifier: GPL-2.0
/* Turns interrupted registers into a key. The load-time run counts it, and a recording logs it. */
#include <linux/kernel_stat.h>
#include <linux/ktime.h>

#include "sample/sample.h"
#include "symbols/kernel.h"

DEFINE_PER_CPU_ALIGNED(struct sampler, kprof_sampler) = { .due_ns = U64_MAX };

void sample_init(void (*request_flush)(struct irq_work *work))
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		compat_init_hard_irq_work(&per_cpu(kprof_sampler, cpu).flush_request,
					  request_flush);
}

void sample_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(kprof_sampler, cpu).flush_request);
}

void sample_set_bank(struct bank *bank)
{
	struct sampler *sampler = this_cpu_ptr(&kprof_sampler);
	u64 steal_ns = kcpustat_this_cpu->cpustat[CPUTIME_STEAL];
	unsigned int untraced = arch_untraced_irqs();
	u64 now = ktime_get_ns();

	lockdep_assert_irqs_disabled();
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

void sample_request_flush(struct bank *bank)
{
	if (bank->flush_requested)
		return;
	bank->flush_requested = true;
	irq_work_queue(&this_cpu_ptr(&kprof_sampler)->flush_request);
}

static noinline void count_sample(struct bank *bank, union key_head head, unsigned long address,
				  u64 count, u64 now)
{
	const u64 key[] = { head.word, address };
	struct counts *value = head.kernel_depth ? histogram_get(&bank->samples, key, 2) :
						   histogram_get(&bank->samples, key, 1);

	if (unlikely(!value)) {
		bank->tally.dropped[KPROF_DROP_TABLE_FULL] += count;
		return;
	}
	if (unlikely(!value->count)) {
		value->first_ns = now;
		if (histogram_half_full(&bank->samples))
			sample_request_flush(bank);
	}
	value->last_ns = now;
	value->count += count;
}

static void log_task(struct bank *bank)
{
	struct log_entry *entry = bank->log.end;

	entry->count = 0;
	identify_task(&entry->task, current, bank->namespace);
	bank->log.task = &entry->task;
	bank->log.end += LOGGED_TASK_BYTES;
	__this_cpu_write(kprof_sampler.logged_tid, current->pid);
}

static __always_inline bool task_is_logged(const struct bank *bank)
{
	return current->pid == __this_cpu_read(kprof_sampler.logged_tid) &&
	       identity_is_current(bank->log.task, current);
}

static noinline void log_stack(struct bank *bank, struct site *site, struct pt_regs *regs)
{
	const struct stack_limits limits = { KPROF_MAX_DEPTH, KPROF_MAX_DEPTH };

	site_set_shape(site, unwind(site->frames, &(struct stack_top){ current, regs }, limits,
				    bank->unwind_cache));
	bank->log.end = site->frames + head_depth(site->head);
}

/* regs is NULL if the address is all that is known of the stack. */
static __always_inline void log_site(struct bank *bank, union key_head head, unsigned long address,
				     struct pt_regs *regs, u64 count, u64 now)
{
	struct log_entry *entry = bank->log.end;

	entry->time_ns = now;
	entry->count = count;
	entry->site.head = head;
	entry->site.syscall =
		head.context == KPROF_CONTEXT_KERNEL ? syscall_of(current) : (union syscall_id){};
	entry->site.frames[0] = address;
	if (bank->stacks && regs)
		log_stack(bank, &entry->site, regs);
	else
		bank->log.end = entry->site.frames + head_depth(head);
}

static noinline void log_slowly(struct bank *bank, union key_head head, unsigned long address,
				struct pt_regs *regs, u64 count, u64 now)
{
	if (bank->log.end > bank->log.half)
		sample_request_flush(bank);
	if (bank->log.end > bank->log.last || count > U32_MAX) {
		bank->tally.dropped[KPROF_DROP_TABLE_FULL] += count;
		return;
	}
	if (!task_is_logged(bank))
		log_task(bank);
	log_site(bank, head, address, regs, count, now);
}

/* The usual path makes no call, so nothing is spilled to the stack. */
static __always_inline void log_sample(struct bank *bank, union key_head head,
				       unsigned long address, struct pt_regs *regs, u64 count,
				       u64 now)
{
	if (likely(bank->log.end <= bank->log.half && count <= U32_MAX && task_is_logged(bank)))
		log_site(bank, head, address, regs, count, now);
	else
		log_slowly(bank, head, address, regs, count, now);
}

/* For a sample with no address: user mode in the load-time run, or a guest. */
static void take_nowhere(struct bank *bank, union key_head head, u64 count, u64 now)
{
	if (bank->namespace)
		log_slowly(bank, head, 0, NULL, count, now);
	else
		count_sample(bank, head, 0, count, now);
}

static __always_inline void take_address(struct bank *bank, union key_head head,
					 unsigned long address, struct pt_regs *regs, u64 count,
					 u64 now)
{
	if (bank->namespace)
		log_sample(bank, head, address, regs, count, now);
	else
		count_sample(bank, head, address, count, now);
}

void sample_take(struct pt_regs *regs, enum kprof_context context, enum kprof_kind kind, u64 count,
		 u64 now)
{
	union key_head head = { .context = context, .kind = kind };
	struct bank *bank = this_bank();

	lockdep_assert_irqs_disabled();
	bank->tally.taken += count;
	if (context != KPROF_CONTEXT_USER) {
		head.irq = __this_cpu_read(kprof_sampler.irq[context]);
		head.kernel_depth = 1;
		take_address(bank, head, instruction_pointer(regs), regs, count, now);
	} else if (likely(user_mode(regs) && bank->namespace)) {
		head.user_depth = 1;
		log_sample(bank, head, instruction_pointer(regs), regs, count, now);
	} else {
		head.flags = user_mode(regs) ? 0 : KPROF_SAMPLE_GUEST;
		take_nowhere(bank, head, count, now);
	}
}

void sample_drop(u64 count)
{
	this_bank()->tally.taken += count;
	this_bank()->tally.dropped[KPROF_DROP_NO_REGS] += count;
}

void sample_charge(unsigned int irq, void *handler, u64 count, u64 now)
{
	struct bank *bank = this_bank();
	const union key_head head = {
		.context = KPROF_CONTEXT_HARDIRQ,
		.kind = KPROF_KIND_CHARGED,
		.kernel_depth = 1,
		.irq = irq + 1,
	};

	lockdep_assert_irqs_disabled();
	bank->tally.taken += count;
	take_address(bank, head, function_address(handler), NULL, count, now);
}

void sample_miss(enum kprof_miss cause, u64 periods)
{
	stall_hook *on_stall = __this_cpu_read(kprof_sampler.on_stall);

	this_bank()->tally.missed[cause] += periods;
	if (periods && on_stall)
		on_stall(periods);
}
