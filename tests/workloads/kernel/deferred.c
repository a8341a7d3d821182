// SPDX-License-Identifier: GPL-2.0
/*
 * Every kind of deferred work, each of which spends its time in one of the kernel's own functions.
 * They take turns, so that none interrupts another. The work item sleeps halfway, which is not timed.
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/etherdevice.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>

#include "compat.h"
#include "napi.h"
#include "workload.h"

enum kind {
	ITEM,
	TASKLET,
	TIMER,
	MASKED_TIMER,
	HRTIMER,
	IPI,
	IRQ_WORK,
	POLL,
	NR_KINDS
};

static unsigned int each_us = 500, kinds = BIT(NR_KINDS) - 1, rounds;

/* Of the longest work item: without the gaps that interrupts made in it, and with them. */
static u64 longest_item_ns[2], item_gaps_ns;
static bool threaded;
module_param(each_us, uint, 0644);
module_param(kinds, uint, 0644); /* a mask */
module_param(rounds, uint, 0444);
module_param_array(longest_item_ns, ullong, NULL, 0444);
module_param(threaded, bool, 0); /* the poll has a thread */

static u64 spent[NR_KINDS];
static DECLARE_COMPLETION(done);
static struct workqueue_struct *queue;
static struct net_device *device;
static struct napi_struct napi;
static struct hrtimer hrtimer;
static struct irq_work irq_work;
static struct timer_list timer, masked_timer;

static __always_inline void toil(enum kind kind, unsigned int us)
{
	static const char zeros[4096];
	u64 start = ktime_get_ns(), now = start;

	do {
		u64 last = now;

		WARN_ON(memchr_inv(zeros, 0, sizeof(zeros)));
		now = ktime_get_ns();
		if (kind == ITEM && now - last > 100 * NSEC_PER_USEC)
			item_gaps_ns += now - last;
	} while (now - start < us * NSEC_PER_USEC);
	spent[kind] += now - start;
}

static __always_inline void finish(enum kind kind)
{
	toil(kind, each_us);
	complete(&done);
	barrier();
}

static workload_function void deferred_item(struct work_struct *work)
{
	u64 before = spent[ITEM];

	item_gaps_ns = 0;
	toil(ITEM, each_us);
	usleep_range(each_us, each_us);
	finish(ITEM);
	longest_item_ns[0] = max(longest_item_ns[0], spent[ITEM] - before - item_gaps_ns);
	longest_item_ns[1] = max(longest_item_ns[1], spent[ITEM] - before);
}

static workload_function void deferred_tasklet(struct tasklet_struct *unused)
{
	finish(TASKLET);
}

static workload_function void deferred_timer(struct timer_list *unused)
{
	finish(TIMER);
}

static workload_function void deferred_masked_timer(struct timer_list *unused)
{
	finish(MASKED_TIMER);
}

static workload_function enum hrtimer_restart deferred_hrtimer(struct hrtimer *unused)
{
	finish(HRTIMER);
	return HRTIMER_NORESTART;
}

static workload_function void deferred_ipi(void *unused)
{
	finish(IPI);
}

static workload_function void deferred_irq_work(struct irq_work *unused)
{
	finish(IRQ_WORK);
}

static workload_function int deferred_poll(struct napi_struct *unused, int budget)
{
	napi_complete(&napi);
	finish(POLL);
	return 0;
}

static DECLARE_WORK(item, deferred_item);
static DECLARE_TASKLET(tasklet, deferred_tasklet);

/* Returns false if the machine cannot run that kind. */
static bool start(enum kind kind)
{
	static call_single_data_t call = { .func = deferred_ipi };
	unsigned int other;

	switch (kind) {
	case ITEM:
		return queue_work(queue, &item);
	case TASKLET:
		tasklet_schedule(&tasklet);
		return true;
	case TIMER:
		return !mod_timer(&timer, jiffies);
	case MASKED_TIMER:
		return !mod_timer(&masked_timer, jiffies);
	case HRTIMER:
		hrtimer_start(&hrtimer, 100 * NSEC_PER_USEC, HRTIMER_MODE_REL_HARD);
		return true;
	case IPI:
		other = cpumask_any_but(cpu_online_mask, smp_processor_id());
		return other < nr_cpu_ids && !smp_call_function_single_async(other, &call);
	case IRQ_WORK:
		return irq_work_queue(&irq_work);
	default:
		napi_schedule(&napi);
		return true;
	}
}

static void run(u64 end)
{
	enum kind kind;

	for (; ktime_get_ns() < end; rounds++) {
		for (kind = 0; kind < NR_KINDS; kind++) {
			bool started;

			local_bh_disable();
			started = kinds & BIT(kind) && start(kind);
			local_bh_enable();
			if (started)
				wait_for_completion(&done);
		}
	}
	flush_work(&item);
}

static int __init deferred_init(void)
{
	queue = alloc_workqueue("deferred", WQ_UNBOUND, 1);
	if (!queue)
		return -ENOMEM;
	device = alloc_netdev(0, "deferred0", NET_NAME_UNKNOWN, ether_setup);
	if (!device) {
		destroy_workqueue(queue);
		return -ENOMEM;
	}
#ifdef HAVE_NAPI_THREAD
	device->threaded = threaded;
#endif
	add_napi(device, &napi, deferred_poll);
	timer_setup(&timer, deferred_timer, 0);
	timer_setup(&masked_timer, deferred_masked_timer, TIMER_IRQSAFE);
	hrtimer_setup(&hrtimer, deferred_hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	compat_init_hard_irq_work(&irq_work, deferred_irq_work);
	return 0;
}

/* Each callback may still be on its way out. */
static void __exit deferred_exit(void)
{
	destroy_workqueue(queue);
	tasklet_kill(&tasklet);
	remove_napi(device, &napi);
}

module_init(deferred_init);
module_exit(deferred_exit);
WORKLOAD(run, spent);
