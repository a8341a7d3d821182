// SPDX-License-Identifier: GPL-2.0
/*
 * A hog on CPU 0 holds a lock for long, and a victim on each further CPU wants it briefly. It times
 * the hog's waiting, the victims' waiting and the hog's holding.
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/rtnetlink.h>
#include <linux/semaphore.h>
#include <linux/slab.h>

#include "workload.h"

static char *type = "spinlock";
module_param(type, charp, 0644);
MODULE_PARM_DESC(type, "one of types[]");

static unsigned int threads = 2, hold_us = 1000;
module_param(threads, uint, 0644);
module_param(hold_us, uint, 0644);

enum type {
	SPINLOCK,
	IRQSAVE,
	ALLOCATED,
	RWLOCK,
	MUTEX,
	RWSEM,
	SEMAPHORE,
	RTNL,
};

static const char *const types[] = { "spinlock", "irqsave", "allocated", "rwlock",
				     "mutex",	 "rwsem",   "semaphore", "rtnl" };

static DEFINE_SPINLOCK(contend_spinlock);
static DEFINE_RWLOCK(contend_rwlock);
static DEFINE_MUTEX(contend_mutex);
static DECLARE_RWSEM(contend_rwsem);
static struct {
	u64 before[2];
	struct semaphore semaphore;
} contend_device = { .semaphore = __SEMAPHORE_INITIALIZER(contend_device.semaphore, 1) };
static spinlock_t *allocated;

static u64 spent[3];
static bool hog_has_begun;

struct contender {
	struct completion done;
	enum type type;
	unsigned long per_us;
	u64 end, waited, held;
};

static __always_inline void take(enum type which, bool hog, unsigned long *flags)
{
	if (which == SPINLOCK || which == ALLOCATED)
		spin_lock(which == SPINLOCK ? &contend_spinlock : allocated);
	else if (which == IRQSAVE)
		spin_lock_irqsave(&contend_spinlock, *flags);
	else if (which == RWLOCK && hog)
		write_lock(&contend_rwlock);
	else if (which == RWLOCK)
		read_lock(&contend_rwlock);
	else if (which == MUTEX)
		mutex_lock(&contend_mutex);
	else if (which == RWSEM)
		down_write(&contend_rwsem);
	else if (IS_ENABLED(CONFIG_NET) && which == RTNL)
		rtnl_lock();
	else
		down(&contend_device.semaphore);
}

static __always_inline void give(enum type which, bool hog, unsigned long flags)
{
	if (which == SPINLOCK || which == ALLOCATED)
		spin_unlock(which == SPINLOCK ? &contend_spinlock : allocated);
	else if (which == IRQSAVE)
		spin_unlock_irqrestore(&contend_spinlock, flags);
	else if (which == RWLOCK && hog)
		write_unlock(&contend_rwlock);
	else if (which == RWLOCK)
		read_unlock(&contend_rwlock);
	else if (which == MUTEX)
		mutex_unlock(&contend_mutex);
	else if (which == RWSEM)
		up_write(&contend_rwsem);
	else if (IS_ENABLED(CONFIG_NET) && which == RTNL)
		rtnl_unlock();
	else
		up(&contend_device.semaphore);
}

static workload_function void hog_works(unsigned long loops)
{
	burn(loops);
}

/* Both go on after the unlock, so that it is no tail call. */
static workload_function void contend_hog(struct contender *self)
{
	unsigned long flags = 0;

	TIMED(self->waited, take(self->type, true, &flags));
	WRITE_ONCE(hog_has_begun, true);
	TIMED(self->held, hog_works(hold_us * self->per_us));
	give(self->type, true, flags);
	burn(hold_us * self->per_us / 8);
}

static workload_function void contend_victim(struct contender *self)
{
	unsigned long flags = 0;

	TIMED(self->waited, take(self->type, false, &flags));
	give(self->type, false, flags);
	burn(hold_us * self->per_us / 4);
}

static int contend(void *data)
{
	struct contender *self = data;

	while (ktime_get_ns() < self->end) {
		if (!raw_smp_processor_id())
			contend_hog(self);
		else if (READ_ONCE(hog_has_begun))
			contend_victim(self);
		else
			schedule_timeout_interruptible(1);
		cond_resched();
	}
	complete(&self->done);
	while (!kthread_should_stop())
		schedule_timeout_interruptible(1);
	return 0;
}

static void run(u64 end)
{
	static struct contender all[4];
	struct task_struct *tasks[ARRAY_SIZE(all)];
	int which = sysfs_match_string(types, type);
	unsigned long per_us = loops_per_us();
	unsigned int count = min3(threads, num_online_cpus(), (unsigned int)ARRAY_SIZE(all)), cpu;

	allocated = which < 0 ? NULL : kmalloc(sizeof(*allocated), GFP_KERNEL);
	if (!allocated)
		return;
	spin_lock_init(allocated);
	hog_has_begun = false;
	for (cpu = 0; cpu < count; cpu++) {
		all[cpu] = (struct contender){ .type = which, .per_us = per_us, .end = end };
		init_completion(&all[cpu].done);
		tasks[cpu] = kthread_create(contend, &all[cpu], cpu ? "victim" : "hog");
		if (IS_ERR(tasks[cpu]))
			break;
		kthread_bind(tasks[cpu], cpu);
		wake_up_process(tasks[cpu]);
	}
	while (cpu--) {
		wait_for_completion(&all[cpu].done);
		kthread_stop(tasks[cpu]);
		spent[!!cpu] += all[cpu].waited;
		spent[2] += all[cpu].held;
	}
	kfree(allocated);
}

WORKLOAD(run, spent);
