// SPDX-License-Identifier: GPL-2.0
/*
 * The contention tracepoints miss a spinlock's first waiter, all of a test-and-set lock's, an
 * rwlock's readers in interrupts and an rwsem's spinning. Before Linux 5.19 there are none. So
 * return probes watch those slow paths. A wait that both see begins and ends at the first to fire.
 */
#include <linux/kprobes.h>
#include <linux/ktime.h>
#include <net/sock.h>
#ifdef HAVE_CONTENTION_EVENTS
#include <trace/events/lock.h>
#endif

#include "collect/lock_probes.h"
#include "collect/probes.h"
#include "collect/sleepers.h"
#include "collect/spinners.h"
#include "arch/arch.h"

#define TYPE(name) BIT(KPROF_LOCK_##name)
#define ONLY_IF(condition, types) ((condition) ? (types) : 0)

static bool spins(enum kprof_lock type)
{
	return type == KPROF_LOCK_SPINLOCK || type == KPROF_LOCK_RWLOCK;
}

static __maybe_unused bool wait_begins(struct lock_request *request)
{
	unsigned long flags;
	bool begun;

	local_irq_save(flags);
	request->now = ktime_get_mono_fast_ns();
	begun = spins(request->type) ? spinner_begins(request) : sleeper_begins(request);
	local_irq_restore(flags);
	return begun;
}

/*
 * A tracepoint does not give the type. A sleeping lock and its inner spinlock may have one address,
 * so the spinlock's end is looked for first.
 */
static __maybe_unused void wait_ends(const void *lock, enum kprof_lock type)
{
	unsigned long flags;

	local_irq_save(flags);
	if (spins(type))
		spinner_ends(lock);
	else if (type || (!spinner_ends(lock) && !hardirq_count()))
		sleeper_ends(lock, type);
	local_irq_restore(flags);
}

#ifdef HAVE_CONTENTION_EVENTS
#define TRACED true

static enum kprof_lock type_of(unsigned int flags)
{
	bool shared = flags & (LCB_F_READ | LCB_F_WRITE);

	if (flags & LCB_F_MUTEX)
		return KPROF_LOCK_MUTEX;
	if (flags & LCB_F_PERCPU)
		return KPROF_LOCK_PERCPU_RWSEM;
	if (flags & LCB_F_RT)
		return shared			      ? KPROF_LOCK_RT_RWLOCK :
		       compat_waits_for_rt_spinlock() ? KPROF_LOCK_RT_SPINLOCK :
							KPROF_LOCK_RT_MUTEX;
	if (flags & LCB_F_SPIN)
		return shared ? KPROF_LOCK_RWLOCK : KPROF_LOCK_SPINLOCK;
	return shared ? KPROF_LOCK_RWSEM : KPROF_LOCK_SEMAPHORE;
}

static notrace void contention_begins(void *data, void *lock, unsigned int flags)
{
	struct lock_request request = { lock,
					type_of(flags),
					{ current, .frame = __builtin_frame_address(0) },
					.takes_ticks = !irqs_disabled() };

	wait_begins(&request);
}

static void contention_ends(void *data, void *lock, int result)
{
	wait_ends(lock, KPROF_LOCK_NONE);
}
#else
#define TRACED false
#endif

/* The end first, so that no wait is seen without it. */
static struct probe probes[] = {
#ifdef HAVE_CONTENTION_EVENTS
	PROBE(contention_end, contention_ends),
	PROBE(contention_begin, contention_begins),
#endif
};

#if defined(CONFIG_KRETPROBES) && defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
/* How many tasks at once a probe can follow through a function that sleeps. */
#define MOST_SLEEPERS 1024

static const struct slow_path {
	const char *function;
	enum kprof_lock type;
	bool is_traced; /* the tracepoints, where there are any, see all of its waits */
	size_t offset; /* of the lock, in what the first argument points to */
} slow_paths[] = {
	{ "queued_spin_lock_slowpath", KPROF_LOCK_SPINLOCK },
	{ "native_queued_spin_lock_slowpath", KPROF_LOCK_SPINLOCK },
	{ "__pv_queued_spin_lock_slowpath", KPROF_LOCK_SPINLOCK },
	{ "queued_read_lock_slowpath", KPROF_LOCK_RWLOCK },
	{ "queued_write_lock_slowpath", KPROF_LOCK_RWLOCK },
	{ "rwsem_down_write_slowpath", KPROF_LOCK_RWSEM },
	{ "rwsem_down_read_slowpath", KPROF_LOCK_RWSEM, .is_traced = true },
	{ "__mutex_lock_slowpath", KPROF_LOCK_MUTEX, .is_traced = true },
	{ "__mutex_lock_killable_slowpath", KPROF_LOCK_MUTEX, .is_traced = true },
	{ "__mutex_lock_interruptible_slowpath", KPROF_LOCK_MUTEX, .is_traced = true },
	{ "rt_mutex_slowlock", KPROF_LOCK_RT_MUTEX, .is_traced = true },
	{ "__lock_sock", KPROF_LOCK_SOCKET, .offset = offsetof(struct sock, sk_lock) },
};

static struct kretprobe return_probes[ARRAY_SIZE(slow_paths)];
static u64 missed_before;

static arch_spinlock_t trial_lock = __ARCH_SPIN_LOCK_UNLOCKED;
static bool trial_seen;

struct probed_wait {
	const void *lock;
	enum kprof_lock type;
};

static int slow_path_begins(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct kretprobe *probe = compat_kretprobe_of(instance);
	struct probed_wait *wait = (void *)instance->data;
	struct lock_request request = { .top = { current, regs, .at_entry = true } };
	unsigned long address = instruction_pointer(regs);
	const struct slow_path *path;
	bool begun;

	if (!probe)
		return 1;
	path = &slow_paths[probe - return_probes];
	request.lock = (void *)(arch_argument(regs, 0) + path->offset);
	request.type = path->type;
	request.takes_ticks = arch_regs_unmasked(regs);
	if (unlikely(request.lock == &trial_lock)) {
		WRITE_ONCE(trial_seen, true);
		return 1;
	}
	*wait = (struct probed_wait){ request.lock, path->type };

	/* On x86 it is one byte on, where the unwinder would take a first push to have run. */
	instruction_pointer_set(regs, (unsigned long)probe->kp.addr);
	begun = wait_begins(&request);
	instruction_pointer_set(regs, address);
	return !begun;
}

static int slow_path_ends(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct probed_wait *wait = (void *)instance->data;

	wait_ends(wait->lock, wait->type);
	return 0;
}

/* A kernel has several slow paths and uses one, and kprobes can be turned off. So try it. */
static bool sees_spinlocks(void)
{
	WRITE_ONCE(trial_seen, false);
#ifdef CONFIG_QUEUED_SPINLOCKS
	preempt_disable();
	queued_spin_lock_slowpath(&trial_lock, 0);
	arch_spin_unlock(&trial_lock);
	preempt_enable();
#endif
	return READ_ONCE(trial_seen);
}

/* Returns the types whose slow paths are not all probed. */
static u32 plant_probes(void)
{
	u32 failed = 0, planted = 0;
	unsigned int i;

	missed_before = 0;
	for (i = 0; i < ARRAY_SIZE(slow_paths); i++) {
		const struct slow_path *path = &slow_paths[i];
		struct kretprobe *probe = &return_probes[i];

		if (TRACED && path->is_traced)
			continue;
		*probe = (struct kretprobe){
			.kp.symbol_name = path->function,
			.entry_handler = slow_path_begins,
			.handler = slow_path_ends,
			.maxactive = spins(path->type) ? 2 * num_present_cpus() + 8 : MOST_SLEEPERS,
			.data_size = sizeof(struct probed_wait),
		};
		if (register_kretprobe(probe)) {
			probe->handler = NULL;
			failed |= BIT(path->type);
		} else {
			planted |= BIT(path->type);
		}
	}
	if (sees_spinlocks())
		return failed & ~TYPE(SPINLOCK);
	return planted & TYPE(SPINLOCK) ? U32_MAX : failed | TYPE(SPINLOCK);
}

static void lift_probes(void)
{
	struct kretprobe *planted[ARRAY_SIZE(return_probes)];
	unsigned int count = 0, i;

	for (i = 0; i < ARRAY_SIZE(return_probes); i++)
		if (return_probes[i].handler)
			planted[count++] = &return_probes[i];
	unregister_kretprobes(planted, count);
	while (count--)
		planted[count]->handler = NULL;
}

u64 lock_probes_missed(void)
{
	u64 all = 0, before = missed_before;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(return_probes); i++)
		if (return_probes[i].handler)
			all += READ_ONCE(return_probes[i].nmissed) +
			       READ_ONCE(return_probes[i].kp.nmissed);
	missed_before = max(all, before);
	return missed_before - before;
}
#else
#define plant_probes() U32_MAX
#define lift_probes()

u64 lock_probes_missed(void)
{
	return 0;
}
#endif

/* Those that can be waited for on this kernel. */
static u32 types_in_use(void)
{
	bool rt = IS_ENABLED(CONFIG_PREEMPT_RT), smp = IS_ENABLED(CONFIG_SMP);

	return TYPE(PERCPU_RWSEM) | TYPE(SEMAPHORE) | ONLY_IF(smp, TYPE(SPINLOCK)) |
	       ONLY_IF(smp && !rt, TYPE(RWLOCK)) | ONLY_IF(!rt, TYPE(MUTEX) | TYPE(RWSEM)) |
	       ONLY_IF(rt, TYPE(RT_SPINLOCK) | TYPE(RT_RWLOCK)) |
	       ONLY_IF(IS_ENABLED(CONFIG_RT_MUTEXES), TYPE(RT_MUTEX)) |
	       ONLY_IF(IS_ENABLED(CONFIG_NET), TYPE(SOCKET));
}

static void note_gaps(struct collect_setup *setup, u32 unprobed)
{
	u32 never_probed =
		TYPE(PERCPU_RWSEM) | TYPE(SEMAPHORE) | TYPE(RT_SPINLOCK) | TYPE(RT_RWLOCK);
	u32 half_traced = ONLY_IF(IS_ENABLED(CONFIG_QUEUED_SPINLOCKS), TYPE(SPINLOCK)) |
			  ONLY_IF(IS_ENABLED(CONFIG_QUEUED_RWLOCKS), TYPE(RWLOCK)) |
			  ONLY_IF(IS_ENABLED(CONFIG_RWSEM_SPIN_ON_OWNER), TYPE(RWSEM));
	u32 untraced = (TYPE(SPINLOCK) | TYPE(RWLOCK) | TYPE(SOCKET)) & ~half_traced;

	setup->locks_half_seen = types_in_use() & ONLY_IF(TRACED, unprobed & half_traced);
	setup->locks_unseen =
		types_in_use() & (TRACED ? unprobed & untraced : unprobed | never_probed);
}

int lock_probes_start(struct collect_setup *setup)
{
	int err = TRACED ? probes_attach(probes, ARRAY_SIZE(probes)) : 0;

	if (!err)
		note_gaps(setup, plant_probes());
	return err;
}

void lock_probes_stop(void)
{
	lift_probes();
	probes_detach(probes, ARRAY_SIZE(probes));
}
