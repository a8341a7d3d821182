// SPDX-License-Identifier: GPL-2.0
/*
 * A task claims one of the few slots that it hashes to, and only it writes there, but for since_ns.
 * The lock may be freed as soon as the wait ends, and a faulty owner may have ended without
 * unlocking. So others read neither without care for faults.
 */
#include <linux/hash.h>
#include <linux/ktime.h>
#include <linux/pid.h>
#include <linux/uaccess.h>

#include "collect/sleepers.h"
#include "sample/copy.h"
#include "table/memory.h"

#define CHOICES 8

/* The low bits of an owner are flags. In an rwsem, the lowest says that readers have it. */
#define OWNER_FLAGS 7UL
#define OWNED_BY_READERS 1UL

struct sleeper {
	atomic64_t since_ns; /* its time is counted up to here; 0 unless the rest is valid */
	struct link lock; /* with no party */
	const unsigned long *owner; /* in the lock, or NULL */
	pid_t pid;
	struct lock_wait wait;
};

struct sleepers {
	unsigned int count; /* a power of two */
	atomic_t strayed; /* waits that ended on a CPU that is not sampled */
	u64 root_cgroup;
	unsigned long *waiting; /* a bit for each slot that is valid */
	struct task_struct **tasks; /* of each slot, or NULL; only compared */
	struct sleeper slots[];
};

static struct sleepers *sleepers __read_mostly;

static unsigned int nr_slots(const struct collect_setup *setup)
{
	return rounddown_pow_of_two(max(setup->max_threads / 4, 64U));
}

size_t sleepers_bytes(const struct collect_setup *setup)
{
	unsigned int count = nr_slots(setup);

	return struct_size(sleepers, slots, count) + count * sizeof(*sleepers->tasks) + count / 8;
}

int sleepers_start(const struct collect_setup *setup)
{
	struct sleepers *all = memory_alloc(sleepers_bytes(setup), __GFP_ZERO, NUMA_NO_NODE);

	if (!all)
		return -ENOMEM;
	all->count = nr_slots(setup);
	all->root_cgroup = setup->root_cgroup;
	all->tasks = (void *)&all->slots[all->count];
	all->waiting = (void *)&all->tasks[all->count];
	smp_store_release(&sleepers, all); /* pairs with the load in own_slot() */
	return 0;
}

/* The scheduler's probes may still be attached. */
void sleepers_stop(void)
{
	struct sleepers *all = sleepers;

	WRITE_ONCE(sleepers, NULL);
	synchronize_rcu_expedited();
	kvfree(all);
}

static unsigned int first_choice(const struct sleepers *all, const struct task_struct *task)
{
	return hash_ptr(task, 32) & (all->count - CHOICES);
}

static struct sleeper *own_slot(void)
{
	struct sleepers *all = READ_ONCE(sleepers);
	unsigned int first = all ? first_choice(all, current) : 0, i;

	for (i = first; all && i < first + CHOICES; i++)
		if (READ_ONCE(all->tasks[i]) == current)
			return &all->slots[i];
	return NULL;
}

const struct lock_wait *sleeper_wait(void)
{
	const struct sleeper *slot = own_slot();

	return slot && atomic64_read(&slot->since_ns) ? &slot->wait : NULL;
}

static struct sleeper *claim_slot(void)
{
	unsigned int first = first_choice(sleepers, current), i;

	/* Pairs with the release in sleeper_ends(). */
	for (i = first; i < first + CHOICES; i++)
		if (!READ_ONCE(sleepers->tasks[i]) && !cmpxchg(&sleepers->tasks[i], NULL, current))
			return &sleepers->slots[i];
	return NULL;
}

static const unsigned long *owner_field(const void *lock, enum kprof_lock type)
{
	long offset = -1;

	if (type == KPROF_LOCK_MUTEX)
		offset = COMPAT_MUTEX_OWNER;
	else if (type == KPROF_LOCK_RWSEM)
		offset = COMPAT_RWSEM_OWNER;
	else if (type == KPROF_LOCK_RT_SPINLOCK || type == KPROF_LOCK_RT_MUTEX)
		offset = COMPAT_RT_MUTEX_OWNER;
	else if (type == KPROF_LOCK_RT_RWLOCK)
		offset = COMPAT_RWSEM_MUTEX_OFFSET + COMPAT_RT_MUTEX_OWNER;
	return offset < 0 ? NULL : (const void *)((const u8 *)lock + offset);
}

/* An RT writer has the inner mutex while it waits for readers. Numbers are the first namespace's. */
static void name_holder(struct link *link, unsigned long owner, const struct bank *bank)
{
	const struct task_struct *task = (void *)(owner & ~OWNER_FLAGS);
	pid_t pid;

	if (link->lock_type == KPROF_LOCK_RWSEM ?
		    owner & OWNED_BY_READERS :
		    link->lock_type == KPROF_LOCK_RT_RWLOCK && task == current) {
		link->party = KPROF_PARTY_READERS;
	} else if (task && !get_kernel_nofault(pid, &task->pid) &&
		   !copy_from_kernel_nofault(link->thread, task->comm, sizeof(link->thread) - 1)) {
		link->party = KPROF_PARTY_THREAD;
		link->number = bank->namespace == &init_pid_ns ? pid : 0;
	}
}

/* With lock debugging there is no fast path, so every mutex that is taken comes here. */
static bool is_uncontended(const struct lock_request *request, unsigned long owner)
{
	return IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC) && request->type == KPROF_LOCK_MUTEX &&
	       !(owner & ~OWNER_FLAGS);
}

bool sleeper_begins(const struct lock_request *request)
{
	const unsigned long *field = owner_field(request->lock, request->type);
	unsigned long owner = field ? READ_ONCE(*field) : 0;
	struct sleeper *slot;
	struct link *link;
	struct bank *bank;

	if (own_slot() || is_uncontended(request, owner))
		return false;
	bank = contention_enter();
	if (!bank)
		return false;
	slot = claim_slot();
	if (slot) {
		link = contention_describe(bank, &slot->wait, request, KPROF_CONTEXT_KERNEL);
		slot->lock = *link;
		slot->owner = field;
		slot->pid = current->pid;
		name_holder(link, owner, bank);

		/* Pairs with the acquires in take_time() and sleepers_wait_for_current(). */
		atomic64_set_release(&slot->since_ns, request->now);
		set_bit(slot - sleepers->slots, sleepers->waiting);
	} else {
		bank->tally.locks_dropped++;
	}
	contention_leave();
	return slot;
}

/* On PREEMPT_RT, the tracepoints see the inner lock of a socket at the same address. */
void sleeper_ends(const void *lock, enum kprof_lock type)
{
	struct sleeper *slot = own_slot();
	struct bank *bank;
	u64 since_ns;

	if (!slot || slot->lock.lock != (unsigned long)lock ||
	    (slot->lock.lock_type == KPROF_LOCK_SOCKET && !type))
		return;
	clear_bit(slot - sleepers->slots, sleepers->waiting);
	since_ns = atomic64_xchg(&slot->since_ns, 0);
	bank = contention_enter();
	if (bank) {
		contention_count(bank, &slot->wait, since_ns, ktime_get_mono_fast_ns());
		contention_leave();
	} else if (!this_bank()) {
		atomic_inc(&sleepers->strayed);
	}
	smp_store_release(&sleepers->tasks[slot - sleepers->slots], NULL);
}

bool sleepers_wait_for_current(struct link *link)
{
	const unsigned long *last = NULL;
	unsigned int i;

	for_each_set_bit(i, sleepers->waiting, sleepers->count)
	{
		const struct sleeper *slot = &sleepers->slots[i];
		u64 since_ns = atomic64_read_acquire(&slot->since_ns);
		const unsigned long *field = READ_ONCE(slot->owner);
		unsigned long owner;

		if (!since_ns || !field || field == last)
			continue;
		last = field;
		if (get_kernel_nofault(owner, field) ||
		    (owner & ~OWNER_FLAGS) != (unsigned long)current)
			continue;
		*link = slot->lock;
		smp_rmb(); /* pairs with the exchange in sleeper_ends() */
		if (atomic64_read(&slot->since_ns) == since_ns &&
		    (link->lock_type != KPROF_LOCK_RWSEM || !(owner & OWNED_BY_READERS)))
			return true;
	}
	return false;
}

/* Copies the wait, and returns from when its time is now the caller's to count; or 0. */
static u64 take_time(struct sleeper *slot, struct lock_wait *copy, pid_t *pid, u64 now)
{
	u64 since_ns = atomic64_read_acquire(&slot->since_ns);

	if (!since_ns || since_ns >= now)
		return 0;
	data_race(memcpy(copy, &slot->wait, sizeof(*copy)));
	*pid = READ_ONCE(slot->pid);

	/* Times only grow, so the copy is whole if this finds the same one. It is fully ordered. */
	return atomic64_cmpxchg(&slot->since_ns, since_ns, now) == since_ns ? since_ns : 0;
}

/* The ticket is for this wait only if the slot is still as take_time() left it. */
static void give_ticket(struct site *site, const struct task_struct *task,
			const struct sleeper *slot, u64 now)
{
	u64 ticket = sleeper_ticket(task);

	smp_rmb(); /* pairs with the exchange in sleeper_ends() */
	if (site_ticket(site) && atomic64_read(&slot->since_ns) == now)
		*site_ticket(site) = ticket;
}

void sleepers_catch_up(struct store *store, struct tally *tally)
{
	static char cgroup[KPROF_CGROUP_SIZE];
	static struct lock_wait wait;
	unsigned int i;

	for_each_set_bit(i, sleepers->waiting, sleepers->count)
	{
		u64 now = ktime_get_mono_fast_ns(), since_ns;
		struct task_struct *task;
		unsigned int cpu = 0;
		pid_t pid;

		since_ns = take_time(&sleepers->slots[i], &wait, &pid, now);
		if (!since_ns)
			continue;
		cgroup[0] = '\0';
		rcu_read_lock();
		task = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
		if (task) {
			cpu = task_cpu(task);
			wait_key(&wait)->task.cgroup =
				cgroup_write_path(cgroup, task, sleepers->root_cgroup);
			give_ticket(&wait_key(&wait)->site, task, &sleepers->slots[i], now);
		}
		rcu_read_unlock();
		tally->locks_dropped += !contention_store(store, cpu, &wait, cgroup, since_ns, now);
	}
	tally->locks_dropped += atomic_xchg(&sleepers->strayed, 0);
}
