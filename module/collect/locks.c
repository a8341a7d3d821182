// SPDX-License-Identifier: GPL-2.0
/* Times the waits for contended locks, and tells which samples were spinning or holding. */
#include "collect/lock_probes.h"
#include "collect/sleepers.h"
#include "collect/spinners.h"

static enum kprof_role find_role(const struct site *site, struct pt_regs *regs, u64 due_ns,
				 struct link *link)
{
	bool in_task = site->head.context == KPROF_CONTEXT_KERNEL;
	const struct link *wanted = spinner_lock(site->head.context);
	const struct lock_wait *wait = in_task ? sleeper_wait() : NULL;

	/* A charged sample is of a handler's time before its spinning. */
	if (wanted && site->head.kind != KPROF_KIND_CHARGED) {
		*link = *wanted;
		return KPROF_ROLE_SPINNING;
	}
	if (spinners_wait_for(site, regs, due_ns, link))
		return KPROF_ROLE_HOLDING;
	if (wait) {
		const struct link *lock = site_link(&wait_key(wait)->site);

		*link = (struct link){ lock->lock, lock->lock_type,
				       .lock_class = lock->lock_class };
		return KPROF_ROLE_SPINNING;
	}
	return in_task && sleepers_wait_for_current(link) ? KPROF_ROLE_HOLDING : KPROF_ROLE_NONE;
}

/* A lock_hook. */
static void link_sample(struct site *site, struct pt_regs *regs, u64 due_ns)
{
	enum kprof_role role;
	struct link link;

	if (site->head.context == KPROF_CONTEXT_USER)
		return;
	role = find_role(site, regs, due_ns, &link);
	link.role = role;
	if (role)
		site_set_link(site, &link);
}

static size_t locks_bytes(const struct collect_setup *setup)
{
	return contention_bytes() + spinners_bytes() + sleepers_bytes(setup);
}

/* No CPU has a bank by now, so none can be in the hook. */
static void locks_stop(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(kprof_sampler, cpu).on_lock = NULL;
	lock_probes_stop();
	sleepers_stop();
	spinners_stop();
	contention_stop();
}

static int locks_start(struct collect_setup *setup)
{
	int err = contention_start(setup);

	err = err ?: spinners_start();
	err = err ?: sleepers_start(setup);
	err = err ?: lock_probes_start(setup);
	if (err)
		locks_stop();
	return err;
}

static void locks_before_swap(bool afresh)
{
	__this_cpu_write(kprof_sampler.on_lock, link_sample);
}

static void locks_catch_up(struct store *store, struct tally *tally)
{
	sleepers_catch_up(store, tally);
	tally->locks_dropped += lock_probes_missed();
}

const struct collector locks_collector = {
	.config_flag = KPROF_CONFIG_LOCKS,
	.run_flag = KPROF_RUN_LOCKS,
	.layout = contention_layout,
	.shared_bytes = locks_bytes,
	.start = locks_start,
	.stop = locks_stop,
	.before_swap = locks_before_swap,
	.flush = contention_flush,
	.catch_up = locks_catch_up,
	.output = contention_output,
};
