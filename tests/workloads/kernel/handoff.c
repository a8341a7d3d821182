// SPDX-License-Identifier: GPL-2.0
/*
 * For one CPU. Writing a number to "rounds" has a second thread wait for a mutex that many times, or
 * with contended=0 just takes it and a spinlock. "ns" then gives how long that took.
 */
#include <linux/kthread.h>

#include "workload.h"

static bool contended = true;
module_param(contended, bool, 0644);

static unsigned long long ns;
module_param(ns, ullong, 0444);

static DEFINE_MUTEX(handoff_mutex);
static DEFINE_SPINLOCK(handoff_spinlock);
static DECLARE_COMPLETION(taken);
static DECLARE_COMPLETION(asking);
static DECLARE_COMPLETION(served);

static int ask(void *rounds)
{
	unsigned long left = (unsigned long)rounds;

	while (left--) {
		wait_for_completion(&taken);
		complete(&asking);
		mutex_lock(&handoff_mutex);
		mutex_unlock(&handoff_mutex);
		complete(&served);
	}
	while (!kthread_should_stop())
		schedule_timeout_interruptible(1);
	return 0;
}

/* The other thread has the higher priority, so it sleeps on the mutex before this one goes on. */
static void hand_over(void)
{
	mutex_lock(&handoff_mutex);
	complete(&taken);
	wait_for_completion(&asking);
	mutex_unlock(&handoff_mutex);
	wait_for_completion(&served);
}

static void take_alone(void)
{
	mutex_lock(&handoff_mutex);
	spin_lock(&handoff_spinlock);
	spin_unlock(&handoff_spinlock);
	mutex_unlock(&handoff_mutex);
}

static int set_rounds(const char *text, const struct kernel_param *param)
{
	struct task_struct *asker;
	unsigned long rounds, i;
	int err = kstrtoul(text, 0, &rounds);

	if (err)
		return err;
	asker = kthread_run(ask, (void *)(contended ? rounds : 0), "asker");
	if (IS_ERR(asker))
		return PTR_ERR(asker);
	sched_set_fifo_low(asker);
	ns = ktime_get_ns();
	for (i = 0; i < rounds; i++) {
		if (contended)
			hand_over();
		else
			take_alone();
	}
	ns = ktime_get_ns() - ns;
	kthread_stop(asker);
	return 0;
}

static const struct kernel_param_ops rounds_ops = { .set = set_rounds };
module_param_cb(rounds, &rounds_ops, NULL, 0200);
MODULE_DESCRIPTION("kprof test workload");
MODULE_LICENSE("GPL");
