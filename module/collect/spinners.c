// SPDX-License-Identifier: GPL-2.0
/*
 * A spinlock has no owner, and its release cannot be seen without slowing every unlock. So holders
 * are found by samples. A sample holds the lock that another CPU was spinning for, if:
 *
 *  - it is late, in the function that has just unlocked that very lock; or
 *  - its CPU was the last to get the lock by spinning, and is still in the function that did; or
 *  - every other CPU was spinning for that lock.
 */
#include <linux/ktime.h>
#include <linux/uaccess.h>

#include "collect/serving.h"
#include "collect/sleepers.h"
#include "collect/spinners.h"
#include "table/memory.h"
#include "arch/arch.h"

/* A sleeping lock has its own spinlock within this many bytes, and is itself no smaller. */
#define INNER_LOCK_BYTES (3 * sizeof(long))

#define UNDER_WAY U64_MAX
#define ABOVE_ANY_FLAGS SZ_4M

enum level {
	LEVEL_TASK,
	LEVEL_SOFTIRQ,
	LEVEL_HARDIRQ,
	NR_LEVELS
};

struct spin {
	const void *lock; /* or NULL */
	enum kprof_context context;
	bool counted; /* it is no part of a sleeping lock, and the wait is valid */
	bool takes_ticks;
	struct lock_wait wait;
};

/* A CPU's last wait, for others to read. */
struct notice {
	u64 began_ns; /* 0 while it is being written */
	u64 ended_ns;
	struct link lock;
};

struct spinner {
	struct notice notice;
	unsigned long holder_returns_to; /* of the function that got that lock; or 0 */
	const struct task_struct *holder; /* only compared */
	struct spin levels[NR_LEVELS] ____cacheline_aligned;
};

static struct spinner __percpu *spinners __read_mostly;

size_t spinners_bytes(void)
{
	return num_possible_cpus() * sizeof(struct spinner);
}

int spinners_start(void)
{
	spinners = alloc_percpu_gfp(struct spinner, GFP_QUIET);
	return spinners ? 0 : -ENOMEM;
}

void spinners_stop(void)
{
	free_percpu(spinners);
	spinners = NULL;
}

/* On x86, a kprobe that is a breakpoint enters as an NMI does. */
static enum kprof_context probed_context(void)
{
	if (hardirq_count() > (in_nmi() ? HARDIRQ_OFFSET : 0))
		return KPROF_CONTEXT_HARDIRQ;
	if (in_serving_softirq())
		return KPROF_CONTEXT_SOFTIRQ;
	return is_idle_task(current) ? KPROF_CONTEXT_IDLE : KPROF_CONTEXT_KERNEL;
}

static struct spin *spin_in(enum kprof_context context)
{
	enum level level = context == KPROF_CONTEXT_HARDIRQ ? LEVEL_HARDIRQ :
			   context == KPROF_CONTEXT_SOFTIRQ ? LEVEL_SOFTIRQ :
							      LEVEL_TASK;

	return &this_cpu_ptr(spinners)->levels[level];
}

static void post_notice(const struct lock_wait *wait, u64 ended_ns)
{
	struct notice *notice = &this_cpu_ptr(spinners)->notice;

	WRITE_ONCE(notice->began_ns, 0);
	smp_wmb(); /* both pair with the barriers in read_notice() */
	notice->lock = *site_link(&wait_key(wait)->site);
	WRITE_ONCE(notice->ended_ns, ended_ns);
	smp_wmb();
	WRITE_ONCE(notice->began_ns, wait->began_ns);
}

static bool read_notice(struct notice *copy, unsigned int cpu)
{
	const struct notice *notice = &per_cpu_ptr(spinners, cpu)->notice;

	copy->began_ns = READ_ONCE(notice->began_ns);
	smp_rmb();
	copy->lock = data_race(notice->lock);
	copy->ended_ns = READ_ONCE(notice->ended_ns);
	smp_rmb();
	return copy->began_ns && copy->began_ns == READ_ONCE(notice->began_ns);
}

static bool is_inner_lock(const void *lock)
{
	const struct lock_wait *outer = sleeper_wait();

	return outer &&
	       (unsigned long)lock - site_link(&wait_key(outer)->site)->lock < INNER_LOCK_BYTES;
}

bool spinner_begins(const struct lock_request *request)
{
	enum kprof_context context = probed_context();
	struct spin *spin = spin_in(context);
	struct bank *bank = READ_ONCE(spin->lock) ? NULL : contention_enter();

	if (!bank)
		return false;
	spin->context = context;
	spin->takes_ticks = request->takes_ticks;
	WRITE_ONCE(spin->lock, request->lock);
	if (context != KPROF_CONTEXT_KERNEL || !is_inner_lock(request->lock)) {
		contention_describe(bank, &spin->wait, request, context);
		post_notice(&spin->wait, UNDER_WAY);
		WRITE_ONCE(spin->counted, true); /* after the barriers there, for an NMI's sample */
	}
	contention_leave();
	return true;
}

/* After the slow path come the lock functions, then the function that asked, and then its caller. */
static unsigned long askers_caller(const struct site *site)
{
	unsigned int asker = 1, i;

	for (i = 1; i < min_t(unsigned int, site->head.kernel_depth, 4); i++)
		if (compat_in_lock_functions(site->frames[i]))
			asker = i + 1;
	return asker + 1 < site->head.kernel_depth ? site->frames[asker + 1] : 0;
}

/* As lockdep's own lock can be, in the midst of logging a sample. */
static bool is_inside_kprof(const struct site *site)
{
	unsigned int i;

	for (i = 0; i < site->head.kernel_depth; i++)
		if (within_module_core(site->frames[i], THIS_MODULE))
			return true;
	return false;
}

/* No tick could come while the CPU spun with interrupts off. */
static void charge(const struct spin *spin, u64 now)
{
	if (in_nmi() || is_inside_kprof(&wait_key(&spin->wait)->site))
		return;
	if (sample_is_due(spin->wait.began_ns))
		serving_charge_until(spin->context, spin->wait.began_ns);
	sample_charge_site(&wait_key(&spin->wait)->site, spin->context, spin->wait.began_ns, now);
}

static void count_spin(struct spinner *spinner, struct spin *spin)
{
	u64 now = ktime_get_mono_fast_ns();
	struct bank *bank = contention_enter();

	if (!bank) {
		WRITE_ONCE(spinner->notice.began_ns, 0);
		return;
	}
	post_notice(&spin->wait, now);
	spinner->holder = current;
	spinner->holder_returns_to = askers_caller(&wait_key(&spin->wait)->site);
	contention_count(bank, &spin->wait, spin->wait.began_ns, now);

	/* Where ticks do come, one that is still on its way is matched by one that was at the start. */
	if (!spin->takes_ticks && sample_is_due(now))
		charge(spin, now);
	contention_leave();
}

bool spinner_ends(const void *lock)
{
	struct spinner *spinner = this_cpu_ptr(spinners);
	struct spin *spin = spinner->levels + NR_LEVELS;

	while (spin-- > spinner->levels) {
		if (spin->lock != lock)
			continue;
		if (spin->counted)
			count_spin(spinner, spin);
		WRITE_ONCE(spin->counted, false);
		WRITE_ONCE(spin->lock, NULL);
		return true;
	}
	return false;
}

const struct link *spinner_lock(enum kprof_context context)
{
	const struct spin *spin = spin_in(context);

	return READ_ONCE(spin->counted) ? site_link(&wait_key(&spin->wait)->site) : NULL;
}

/* In a tick. Without a count of preemption, any code in the kernel might. */
static bool could_hold_one(const struct site *site, struct pt_regs *regs)
{
	return !IS_ENABLED(CONFIG_PREEMPT_COUNT) || site->head.kind != KPROF_KIND_EXACT ||
	       site->head.context == KPROF_CONTEXT_HARDIRQ || (regs && arch_regs_masked(regs)) ||
	       preempt_count() & (PREEMPT_MASK | SOFTIRQ_MASK);
}

/* An NMI is late when its sender was, and can find the CPU anywhere in these functions. */
static bool has_just_unlocked(const struct site *site, struct pt_regs *regs)
{
	return regs && site->head.kind == KPROF_KIND_LATE && !in_nmi() &&
	       compat_in_lock_functions(instruction_pointer(regs));
}

/*
 * The argument is still in its register, as they make no call before they unmask. But a paravirtual
 * x86 kernel before 5.12 passes the flags to popf in it. Returns 0 if it is not known.
 */
static unsigned long unlocked_lock(struct pt_regs *regs)
{
#ifdef CONFIG_HAVE_FUNCTION_ARG_ACCESS_API
	if (arch_argument(regs, 0) >= ABOVE_ANY_FLAGS)
		return arch_argument(regs, 0);
#endif
	return 0;
}

/* Whether the function that got the lock returns to one of that many innermost frames. */
static bool has_holder_within(const struct spinner *spinner, const struct site *site,
			      unsigned int depth)
{
	unsigned int i;

	for (i = 1; i < min_t(unsigned int, site->head.kernel_depth, depth); i++)
		if (site->frames[i] == spinner->holder_returns_to)
			return true;
	return false;
}

/* For a sample in an unlock: the function that got the lock called it, or jumped to it. */
static bool is_holders_own_unlock(const struct spinner *spinner, const struct site *site)
{
	return has_holder_within(spinner, site, 3);
}

static bool is_still_in_holder(struct spinner *spinner, const struct site *site)
{
	if (spinner->holder != current || !spinner->holder_returns_to)
		return false;
	if (has_holder_within(spinner, site, UINT_MAX))
		return true;
	if (site->head.context == KPROF_CONTEXT_KERNEL)
		spinner->holder = NULL;
	return false;
}

/* A waiter that the hypervisor has stopped goes on waiting for a lock that is free. */
static bool is_free_now(const struct link *lock)
{
#ifdef CONFIG_QUEUED_SPINLOCKS
	struct qspinlock copy;

	if (lock->lock_type == KPROF_LOCK_SPINLOCK)
		return copy_from_kernel_nofault(&copy, (void *)(unsigned long)lock->lock,
						sizeof(copy)) ||
		       !(atomic_read(&copy.val) & _Q_LOCKED_MASK);
#endif
	return false;
}

/* Each of the three signs has the lock that it points to, or 0 once it is ruled out. */
struct signs {
	unsigned long unlocked, acquired, common;
	u64 acquired_ns;
	u64 midway_ns; /* of a late sample's delay, as it stands for all the periods in that */
	u64 unheld_until_ns; /* this CPU was itself still waiting for the lock that it unlocked */
	bool acquired_is_wanted, wanted_midway, lost_by_midway;
	bool still_waiting; /* some CPU that was waiting then */
};

static bool was_waiting(const struct notice *notice, u64 ns)
{
	return notice->began_ns <= ns && ns <= notice->ended_ns;
}

static bool was_kept_waiting(const struct signs *signs, const struct notice *other, u64 ns)
{
	return ns >= signs->unheld_until_ns && was_waiting(other, ns);
}

/* Returns whether that settles it. */
static bool weigh(struct signs *signs, const struct notice *other, u64 due_ns)
{
	bool waiting = was_waiting(other, due_ns);
	unsigned long lock = other->lock.lock;

	signs->still_waiting |= waiting && other->ended_ns == UNDER_WAY;
	if (!waiting || (signs->common != ULONG_MAX && signs->common != lock))
		signs->common = 0;
	else
		signs->common = lock;
	if (lock == signs->acquired) {
		signs->wanted_midway |= was_waiting(other, signs->midway_ns);
		signs->lost_by_midway |=
			other->ended_ns > signs->acquired_ns && other->ended_ns < signs->midway_ns;
		if (waiting)
			signs->acquired_is_wanted = true;
		else if (other->ended_ns > signs->acquired_ns && other->ended_ns < due_ns)
			signs->acquired = 0;
	}
	return lock == signs->unlocked && (was_kept_waiting(signs, other, due_ns) ||
					   was_kept_waiting(signs, other, signs->midway_ns));
}

bool spinners_wait_for(const struct site *site, struct pt_regs *regs, u64 due_ns, struct link *link)
{
	struct spinner *spinner = this_cpu_ptr(spinners);
	bool just_unlocked = has_just_unlocked(site, regs);
	struct signs signs = { just_unlocked ? unlocked_lock(regs) : 0, 0, ULONG_MAX };
	struct notice own, other = {};
	unsigned int cpu;

	if (site->head.context == KPROF_CONTEXT_IDLE || !could_hold_one(site, regs)) {
		spinner->holder = NULL;
		return false;
	}
	if (just_unlocked)
		signs.midway_ns = due_ns / 2 + __this_cpu_read(kprof_sampler.unmasked_ns) / 2;
	if (read_notice(&own, smp_processor_id())) {
		if (own.lock.lock == signs.unlocked)
			signs.unheld_until_ns = own.ended_ns;
		if (own.ended_ns <= due_ns && is_still_in_holder(spinner, site)) {
			signs.acquired = own.lock.lock;
			signs.acquired_ns = own.ended_ns;
		}
	}
	for_each_online_cpu(cpu) {
		if (cpu == smp_processor_id())
			continue;
		if (!read_notice(&other, cpu)) {
			signs.common = 0;
		} else if (weigh(&signs, &other, due_ns)) {
			*link = other.lock;
			return true;
		}
		if (!signs.unlocked && !signs.acquired && !signs.common)
			return false;
	}

	/* The lock that it last spun for stands in for the unlock's argument, and should be free by now. */
	if (just_unlocked && !signs.unlocked && signs.acquired &&
	    is_holders_own_unlock(spinner, site) &&
	    (signs.acquired_is_wanted || (signs.wanted_midway && !signs.lost_by_midway))) {
		*link = own.lock;
		return true;
	}
	if (signs.acquired && signs.acquired_is_wanted)
		*link = own.lock;
	else if (signs.common && signs.common != ULONG_MAX)
		*link = other.lock;
	else
		return false;
	return !signs.still_waiting || !is_free_now(link);
}
