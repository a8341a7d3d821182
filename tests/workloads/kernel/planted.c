// SPDX-License-Identifier: GPL-2.0
/* Operations of a fixed cost, to which a lock, IPIs or a slower function can be added. Many may run it at once. */
#include <linux/smp.h>
#include <linux/spinlock.h>

#include "workload.h"

static unsigned int step_us = 20, ipi_us;
static bool locking;
module_param(step_us, uint, 0644);
module_param(ipi_us, uint, 0644); /* of a callback on the next CPU; 0 for none */
module_param(locking, bool, 0644);

enum {
	OPERATIONS,
	STEP_NS,
	LOCK_NS,
	IPI_NS, /* the sender's and the callback's */
	NR_FIGURES
};

static u64 figures[NR_FIGURES];
static DEFINE_RAW_SPINLOCK(planted_lock);
static unsigned long microsecond;

static workload_function void planted_work(void)
{
	burn(100 * microsecond);
}

static workload_function void planted_step(void)
{
	burn(step_us * microsecond);
}

static workload_function void planted_callback(void *own)
{
	TIMED(*(u64 *)own, burn(ipi_us * microsecond));
}

static workload_function void operate(u64 own[NR_FIGURES])
{
	bool locked = locking;
	u64 called_ns = 0;

	if (locked)
		TIMED(own[LOCK_NS], raw_spin_lock(&planted_lock));
	planted_work();
	if (locked)
		raw_spin_unlock(&planted_lock);
	TIMED(own[STEP_NS], planted_step());
	if (ipi_us)
		TIMED(own[IPI_NS],
		      smp_call_function_single((raw_smp_processor_id() + 1) % num_online_cpus(),
					       planted_callback, &called_ns, true));
	own[IPI_NS] += called_ns;
	own[OPERATIONS]++;
}

static void run(u64 end)
{
	u64 own[NR_FIGURES] = {};
	int i;

	if (!microsecond)
		microsecond = loops_per_us();

	/* Or another writer would wait for this one to finish. */
	kernel_param_unlock(THIS_MODULE);
	while (ktime_get_ns() < end) {
		operate(own);
		cond_resched();
	}
	kernel_param_lock(THIS_MODULE);
	for (i = 0; i < NR_FIGURES; i++)
		figures[i] += own[i];
}

WORKLOAD(run, figures);
