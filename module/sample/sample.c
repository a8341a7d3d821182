// SPDX-License-Identifier: GPL-2.0
/* Turns interrupted registers into a key. The load-time run counts it, and a recording logs it. */
#include <linux/kernel_stat.h>
#include <linux/ktime.h>

#include "sample/sample.h"

DEFINE_PER_CPU_ALIGNED(struct sampler, kprof_sampler) = { .due_ns = U64_MAX };

/* An irq_work runs as soon as interrupts are on again, just as a late tick does. */
static void unmasked(struct irq_work *work)
{
	u64 from = __this_cpu_read(kprof_sampler.masked_ns), now = ktime_get_mono_fast_ns();
	struct pt_regs *regs = now >= from + KPROF_LEAST_LATENCY_NS ? arch_irq_regs() : NULL, copy;

	if (regs && !user_mode(regs) && was_held_off(regs, true))
		sample_delay(arch_unmasked_at(regs, &copy),
			     (struct delay){ from, now, now - from });
	this_cpu_write(kprof_sampler.masked_ns, 0);
}

void sample_watch_mask(struct pt_regs *regs, enum kprof_context context, u64 now)
{
	struct sampler *sampler = this_cpu_ptr(&kprof_sampler);

	if ((context != KPROF_CONTEXT_KERNEL && context != KPROF_CONTEXT_SOFTIRQ) ||
	    !arch_regs_masked(regs) || sampler->masked_ns)
		return;
	sampler->masked_ns = now;
	irq_work_queue(&sampler->unmask_watch);
}

void sample_init(void (*request_flush)(struct irq_work *work))
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		compat_init_hard_irq_work(&per_cpu(kprof_sampler, cpu).flush_request,
					  request_flush);
		compat_init_hard_irq_work(&per_cpu(kprof_sampler, cpu).unmask_watch, unmasked);
	}
}

void sample_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu(kprof_sampler, cpu).unmask_watch);
		irq_work_sync(&per_cpu(kprof_sampler, cpu).flush_request);
	}
}

void sample_begin_active(u64 now)
{
	__this_cpu_write(kprof_sampler.since_ns, now);
}

void sample_end_active(u64 now)
{
	struct sampler *sampler = this_cpu_ptr(&kprof_sampler);

	if (sampler->bank && sampler->since_ns)
		sampler->bank->tally.active_ns += now - sampler->since_ns;
	sampler->since_ns = 0;
}

void sample_set_bank(struct bank *bank)
{
	struct sampler *sampler = this_cpu_ptr(&kprof_sampler);
	u64 steal_ns = kcpustat_this_cpu->cpustat[CPUTIME_STEAL];
	unsigned int untraced = arch_untraced_irqs();
	u64 now = ktime_get_ns();

	lockdep_assert_irqs_disabled();
	sample_end_active(now);
	if (sampler->bank) {
		struct tally *tally = &sampler->bank->tally;

		tally->steal_ns += steal_ns - sampler->steal_ns;
		tally->irqs_untraced += untraced - sampler->irqs_untraced;
	}
	sample_begin_active(now);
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
	entry->task.cgroup = cgroup_note_path(bank->paths, current);
	if (paths_half_full(bank->paths))
		sample_request_flush(bank);
	bank->log.task = &entry->task;
	bank->log.end = (u8 *)entry + LOGGED_TASK_BYTES;
	__this_cpu_write(kprof_sampler.logged_tid, current->pid);
}

static __always_inline bool task_is_logged(const struct bank *bank)
{
	return current->pid == __this_cpu_read(kprof_sampler.logged_tid) &&
	       identity_is_current(bank->log.task, current);
}

/*
 * A critical section ends in a helper such as _raw_spin_unlock_irqrestore(). If the helper's
 * caller called something else, that function is the holder, and it ended with a jump. Returns the
 * address after the call; or the entry of one that jumped, with a flag; or 0 if it cannot be known.
 */
static unsigned long find_holder(unsigned long caller, union key_head *head)
{
	unsigned long callee = arch_callee(caller + 1);

	if (callee == CALLEE_INDIRECT)
		return 0;
	if (callee == CALLEE_UNDECODED || compat_in_lock_functions(callee))
		return caller + 1;
	head->flags |= KPROF_SAMPLE_ENTRY;
	return callee;
}

static void put_holder_first(struct site *site, unsigned long holder)
{
	if (site->head.kernel_depth > 1 && holder == site->frames[1] + 1) {
		site->head.kernel_depth--;
		memmove(site->frames, site->frames + 1,
			site_bytes(site) - offsetof(struct site, frames));
	}
	if (holder)
		site->frames[0] = holder;
}

/* For a holder that has returned. The outermost kernel frame makes way if it must. */
static void put_callee_first(struct site *site, unsigned int most)
{
	unsigned long caller = site->frames[0] - 1, holder = find_holder(caller, &site->head);
	u64 *rest = site->frames + site->head.kernel_depth;

	if (!holder || holder == caller + 1)
		return;
	if (site->head.kernel_depth < most) {
		memmove(rest + 1, rest, (u8 *)site + site_bytes(site) - (u8 *)rest);
		site->head.kernel_depth++;
	} else {
		site->head.flags |= KPROF_SAMPLE_TRUNCATED;
	}
	site->frames[0] = caller;
	memmove(site->frames + 1, site->frames, (site->head.kernel_depth - 1) * sizeof(u64));
	site->frames[0] = holder;
}

static noinline void log_lock(struct bank *bank, struct log_entry *entry, struct pt_regs *regs)
{
	u64 due_ns = entry->site.head.kind == KPROF_KIND_EXACT || in_nmi() ?
			     entry->time_ns :
			     __this_cpu_read(kprof_sampler.held_off_ns);

	__this_cpu_read(kprof_sampler.on_lock)(&entry->site, regs, due_ns);
	bank->log.end = log_next(entry);
}

static noinline void log_details(struct bank *bank, struct log_entry *entry, struct pt_regs *regs)
{
	work_hook *on_work = __this_cpu_read(kprof_sampler.on_work);
	struct site *site = &entry->site;

	if (regs && (site->head.kernel_depth || bank->limits.user_depth))
		site_set_shape(site, unwind(site->frames, &(struct stack_top){ current, regs },
					    bank->limits, bank->unwind_cache));
	sample_copy_stack(site, regs);
	if (on_work)
		on_work(&bank->log, entry);
	if (unlikely(__this_cpu_read(kprof_sampler.on_lock)))
		log_lock(bank, entry, regs);
	else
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
	if (bank->limits.kernel_depth)
		log_details(bank, entry, regs);
	else
		bank->log.end = entry->site.frames + head_depth(head);
}

/* Returns where the sample goes, after its task; or NULL if there is no room. */
static __always_inline struct log_entry *make_room(struct bank *bank, u64 count)
{
	if (bank->log.end > bank->log.half)
		sample_request_flush(bank);
	if (bank->log.end > bank->log.last || count > U32_MAX) {
		bank->tally.dropped[KPROF_DROP_TABLE_FULL] += count;
		return NULL;
	}
	if (!task_is_logged(bank))
		log_task(bank);
	return bank->log.end;
}

/* Returns the entry, or NULL if there is no room. */
static noinline struct log_entry *log_slowly(struct bank *bank, union key_head head,
					     unsigned long address, struct pt_regs *regs, u64 count,
					     u64 now)
{
	struct log_entry *entry = make_room(bank, count);

	if (entry)
		log_site(bank, head, address, regs, count, now);
	return entry;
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

/* 0 if the stack cannot be followed. */
static unsigned long caller_of(struct bank *bank, struct pt_regs *regs)
{
	const struct stack_top top = { current, regs };
	unsigned long caller = arch_quick_caller(regs);

	if (caller ||
	    unwind(bank->scratch, &top, (struct stack_limits){ 2 }, NULL).kernel_depth < 2)
		return caller;
	return bank->scratch[1];
}

static bool in_lock_function(struct pt_regs *regs)
{
	return compat_in_lock_functions(instruction_pointer(regs));
}

/* A lock function is such a helper too, but may have been reached by a jump. */
static unsigned long helpers_caller(struct pt_regs *regs)
{
	unsigned long caller = arch_unmask_returns_to(regs);

	return caller && !in_lock_function(regs) ? caller : 0;
}

/* For a late tick. */
static bool is_outside_holder(struct pt_regs *regs)
{
	return in_lock_function(regs) || arch_unmasked_in_callee(regs) ||
	       arch_unmask_returns_to(regs);
}

/* For a tick outside the holder. It stays where it is if the holder cannot be known. */
static unsigned long holder_of(struct pt_regs *regs, union key_head *head)
{
	unsigned long address = instruction_pointer(regs), caller = helpers_caller(regs);

	if (caller)
		return caller;
	caller = in_lock_function(regs) ? caller_of(this_bank(), regs) : address - 1;
	return (caller ? find_holder(caller, head) : 0) ?: address;
}

unsigned long sample_masker(struct pt_regs *regs)
{
	if (is_outside_holder(regs))
		return holder_of(regs, &(union key_head){});
	return instruction_pointer(regs);
}

static void take_holder(struct pt_regs *regs, enum kprof_context context, enum kprof_kind kind,
			u64 count, u64 now)
{
	unsigned long address = instruction_pointer(regs);
	struct bank *bank = this_bank();
	struct log_entry *entry;
	union key_head head = {
		.context = context,
		.kind = kind,
		.kernel_depth = 1,
		.irq = __this_cpu_read(kprof_sampler.irq[context]),
	};

	bank->tally.taken += count;
	if (!bank->limits.kernel_depth) {
		address = holder_of(regs, &head);
		take_address(bank, head, address, NULL, count, now);
		return;
	}
	entry = log_slowly(bank, head, address, regs, count, now);
	if (!entry)
		return;
	address = helpers_caller(regs);
	if (address)
		put_holder_first(&entry->site, address);
	else if (!in_lock_function(regs))
		put_callee_first(&entry->site, bank->limits.kernel_depth);
	else if (entry->site.head.kernel_depth > 1)
		put_holder_first(&entry->site,
				 find_holder(entry->site.frames[1], &entry->site.head));
	bank->log.end = log_next(entry);
}

void sample_take(struct pt_regs *regs, enum kprof_context context, enum kprof_kind kind, u64 count,
		 u64 now)
{
	union key_head head = { .context = context, .kind = kind };
	struct bank *bank = this_bank();

	lockdep_assert_irqs_disabled();

	/* An idle sample is never late, but is named as one would be. */
	if (context == KPROF_CONTEXT_IDLE && !in_nmi() && helpers_caller(regs) &&
	    arch_unmasked(regs) != UNMASKED_NO) {
		take_holder(regs, context, kind, count, now);
		return;
	}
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

void sample_take_late(struct pt_regs *regs, enum kprof_context context, u64 count, u64 due_ns,
		      u64 unmasked_ns, u64 now)
{
	__this_cpu_write(kprof_sampler.held_off_ns, due_ns);
	__this_cpu_write(kprof_sampler.unmasked_ns, unmasked_ns);
	if (is_outside_holder(regs))
		take_holder(regs, context, KPROF_KIND_LATE, count, now);
	else
		sample_take(regs, context, KPROF_KIND_LATE, count, now);
}

void sample_drop(u64 count)
{
	this_bank()->tally.taken += count;
	this_bank()->tally.dropped[KPROF_DROP_NO_REGS] += count;
}

void sample_charge(enum kprof_context context, unsigned long function, u64 from, u64 to)
{
	u64 count = __this_cpu_read(kprof_sampler.on_handler)(from, to, false);
	struct bank *bank = this_bank();
	const union key_head head = {
		.context = context,
		.kind = KPROF_KIND_CHARGED,
		.kernel_depth = 1,
		.irq = __this_cpu_read(kprof_sampler.irq[context]),
	};

	lockdep_assert_irqs_disabled();
	bank->tally.taken += count;
	__this_cpu_write(kprof_sampler.held_off_ns, from + (to - from) / 2);
	if (count)
		take_address(bank, head, function, NULL, count, to);
}

void sample_charge_site(const struct site *site, enum kprof_context context, u64 from, u64 to)
{
	work_hook *on_work = __this_cpu_read(kprof_sampler.on_work);
	u64 count = __this_cpu_read(kprof_sampler.on_handler)(from, to,
							      context != KPROF_CONTEXT_HARDIRQ);
	struct bank *bank = this_bank();
	struct log_entry *entry;

	lockdep_assert_irqs_disabled();
	bank->tally.taken += count;
	entry = count ? make_room(bank, count) : NULL;
	if (!entry)
		return;
	entry->time_ns = to;
	entry->count = count;
	memcpy(&entry->site, site, site_bytes(site));
	entry->site.head.context = context;
	entry->site.head.kind = KPROF_KIND_CHARGED;
	site_link(&entry->site)->role = KPROF_ROLE_SPINNING;
	sample_copy_stack(&entry->site, NULL);
	if (on_work)
		on_work(&bank->log, entry);
	bank->log.end = log_next(entry);
}

void sample_miss(enum kprof_miss cause, u64 periods)
{
	stall_hook *on_stall = __this_cpu_read(kprof_sampler.on_stall);

	this_bank()->tally.missed[cause] += periods;
	if (periods && on_stall)
		on_stall(periods);
}
