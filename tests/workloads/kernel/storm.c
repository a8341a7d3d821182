// SPDX-License-Identifier: GPL-2.0
/* A run is so many empty callbacks of one kind, one after another. */
#include <linux/completion.h>
#include <linux/etherdevice.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>

#include "compat.h"
#include "napi.h"
#include "workload.h"

static char *kind = "";
static unsigned int count;
module_param(kind, charp, 0);
module_param(count, uint, 0);

static u64 spent[1];
static unsigned int left;
static DECLARE_COMPLETION(done);

static bool again(void)
{
	if (--left)
		return true;
	complete(&done);
	return false;
}

static void storm_item(struct work_struct *work)
{
	if (again())
		queue_work(system_highpri_wq, work);
}

static void storm_tasklet(struct tasklet_struct *tasklet)
{
	if (again())
		tasklet_schedule(tasklet);
}

static enum hrtimer_restart storm_hrtimer(struct hrtimer *timer)
{
	return again() ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

static int storm_poll(struct napi_struct *napi, int budget)
{
	if (again())
		return budget;
	napi_complete(napi);
	return 0;
}

static void storm_irq_work(struct irq_work *work)
{
	if (again())
		irq_work_queue(work);
}

static void storm_ipi(void *unused)
{
}

/* They all expire in one tick, so the time from the first to the last has no wait in it. */
static void storm_timer(struct timer_list *unused)
{
	if (left == count)
		spent[0] = ktime_get_ns();
	again();
}

static void run_timers(void)
{
	struct timer_list *timers = kvcalloc(count, sizeof(*timers), GFP_KERNEL);
	unsigned long expires = jiffies + HZ / 10;
	unsigned int i;

	for (i = 0; timers && i < count; i++) {
		timer_setup(&timers[i], storm_timer, TIMER_PINNED);
		timers[i].expires = expires;
		add_timer_on(&timers[i], 0);
	}
	if (timers)
		wait_for_completion(&done);
	kvfree(timers);
}

static void run_polls(void)
{
	struct net_device *device = alloc_netdev(0, "storm0", NET_NAME_UNKNOWN, ether_setup);
	static struct napi_struct napi;

	if (!device)
		return;
	add_napi(device, &napi, storm_poll);
	spent[0] = ktime_get_ns();
	local_bh_disable();
	napi_schedule(&napi);
	local_bh_enable();
	wait_for_completion(&done);
	spent[0] = ktime_get_ns() - spent[0];
	remove_napi(device, &napi);
}

static void run(u64 end)
{
	static DECLARE_WORK(item, storm_item);
	static DECLARE_TASKLET(tasklet, storm_tasklet);
	static struct irq_work irq_work;
	static struct hrtimer hrtimer;

	left = count;
	if (!strcmp(kind, "napi"))
		return run_polls();
	spent[0] = ktime_get_ns();
	if (!strcmp(kind, "timer")) {
		run_timers();
	} else if (!strcmp(kind, "ipi")) {
		while (left--)
			smp_call_function(storm_ipi, NULL, true);
	} else {
		compat_init_hard_irq_work(&irq_work, storm_irq_work);
		hrtimer_setup(&hrtimer, storm_hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
		if (!strcmp(kind, "workqueue"))
			queue_work(system_highpri_wq, &item);
		else if (!strcmp(kind, "tasklet"))
			tasklet_schedule(&tasklet);
		else if (!strcmp(kind, "hrtimer"))
			hrtimer_start(&hrtimer, 0, HRTIMER_MODE_REL_HARD);
		else
			irq_work_queue(&irq_work);
		wait_for_completion(&done);
	}
	spent[0] = ktime_get_ns() - spent[0];

	/* The last callback may still be on its way out. */
	flush_work(&item);
	synchronize_rcu();
}

WORKLOAD(run, spent);
