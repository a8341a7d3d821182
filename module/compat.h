/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the supported kernels. Kbuild sets the HAVE_ macros. */
#ifndef KPROF_COMPAT_H
#define KPROF_COMPAT_H

#include <linux/hardirq.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/kernfs.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/sched/isolation.h>
#include <linux/stacktrace.h>

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

static inline void compat_module_text(const struct module *mod, bool init, unsigned long *start,
				      unsigned long *size)
{
#ifdef HAVE_MODULE_MEMORY
	const struct module_memory *text = &mod->mem[init ? MOD_INIT_TEXT : MOD_TEXT];

	*size = text->size;
#else
	const struct module_layout *text = init ? &mod->init_layout : &mod->core_layout;

	*size = text->text_size;
#endif
	*start = (unsigned long)text->base;
}

/* On PREEMPT_RT other work runs in a thread, which a busy real-time task can starve. */
static inline void compat_init_hard_irq_work(struct irq_work *work,
					     void (*function)(struct irq_work *))
{
#ifdef IRQ_WORK_INIT_HARD
	*work = IRQ_WORK_INIT_HARD(function);
#else
	init_irq_work(work, function);
	atomic_set(&work->flags, IRQ_WORK_HARD_IRQ);
#endif
}

#ifdef IRQ_WORK_INIT_HARD
#define compat_irq_work_of(link) container_of(link, struct irq_work, node.llist)
#else
#define compat_irq_work_of(link) container_of(link, struct irq_work, llnode)
#endif

static __always_inline unsigned int compat_stack_trace_save(unsigned long *addresses,
							    unsigned int most)
{
#ifdef CONFIG_STACKTRACE
	return stack_trace_save(addresses, most, 0);
#else
	memset(addresses, 0, most * sizeof(*addresses));
	return 0;
#endif
}

/* On x86, whether the unwinder is at the frame of the code that came in from user mode. */
#ifdef CONFIG_UNWINDER_ORC
#define compat_unwind_at_entry(state) \
	(!(state)->regs && (state)->sp == (unsigned long)task_pt_regs((state)->task))
#else
#define compat_unwind_at_entry(state) false
#endif

/* On x86, how many NMIs this CPU has had, the present one included; and hypervisor callbacks. */
#ifdef HAVE_IRQ_COUNTS
#define compat_nmi_count() this_cpu_read(irq_stat.counts[IRQ_COUNT_NMI])
#define compat_hypervisor_irq_count() this_cpu_read(irq_stat.counts[IRQ_COUNT_HYPERVISOR_CALLBACK])
#else
#define compat_nmi_count() this_cpu_read(irq_stat.__nmi_count)
#define compat_hypervisor_irq_count() this_cpu_read(irq_stat.irq_hv_callback_count)
#endif

/* On arm64. */
#ifdef interrupts_enabled
#define compat_regs_irqs_enabled(regs) interrupts_enabled(regs)
#else
#define compat_regs_irqs_enabled(regs) (!regs_irqs_disabled(regs))
#endif

/* Whether isolcpus= or nohz_full= keeps the kernel's own work off that CPU. */
static inline bool compat_cpu_isolated(unsigned int cpu)
{
	bool shared;

	/* In new kernels, a change of cpusets replaces the mask. */
	rcu_read_lock();
#ifdef HAVE_HK_TYPE
	shared = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) && housekeeping_cpu(cpu, HK_TYPE_TICK);
#else
	shared = housekeeping_cpu(cpu, HK_FLAG_DOMAIN) && housekeeping_cpu(cpu, HK_FLAG_TICK);
#endif
	rcu_read_unlock();
	return !shared;
}

/* Without SMP or lock debugging, every lock function is inline. */
#if defined(CONFIG_SMP) || defined(CONFIG_DEBUG_SPINLOCK)
#define compat_in_lock_functions(address) in_lock_functions(address)
#else
#define compat_in_lock_functions(address) false
#endif

/* Newer kernels mark it __rcu. */
#define compat_kernfs_name(node) ((__force const char *)READ_ONCE((node)->name))

/* The type of the time that hrtimer_expire_entry gives. */
#ifdef HAVE_HRTIMER_NOW_POINTER
typedef ktime_t *compat_hrtimer_now;
#else
typedef ktime_t compat_hrtimer_now;
#endif

/* Newer kernels mark it __private. */
#define compat_hrtimer_function(timer) (*(void *__force *)&(timer)->function)

#ifdef HAVE_NAPI_THREAD
#define compat_napi_thread(napi) READ_ONCE((napi)->thread)
#else
#define compat_napi_thread(napi) NULL
#endif

/* Whether all of a group's tasks on a CPU are stopped at once, and not one by one. */
#ifdef HAVE_TASK_THROTTLED
#define COMPAT_THROTTLES_GROUPS false
#else
#define COMPAT_THROTTLES_GROUPS true
#endif

/*
 * For a runnable task, under its run queue's lock. Older kernels take a group that has used up its
 * quota off the queue, with the tasks still in it.
 */
static inline bool compat_task_throttled(const struct task_struct *task)
{
#if defined(CONFIG_CFS_BANDWIDTH) && defined(HAVE_TASK_THROTTLED)
	return READ_ONCE(task->throttled);
#elif defined(CONFIG_CFS_BANDWIDTH)
	const struct sched_entity *entity = &task->se;

	while (entity && READ_ONCE(entity->on_rq))
		entity = READ_ONCE(entity->parent);
	return entity && entity != &task->se;
#else
	return false;
#endif
}

/* False for a task of the root group, which has no quota. */
static inline bool compat_task_in_group(const struct task_struct *task)
{
#ifdef CONFIG_CFS_BANDWIDTH
	return READ_ONCE(task->se.parent);
#else
	return false;
#endif
}

#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

static inline unsigned int compat_task_state(const struct task_struct *task)
{
#ifdef HAVE_TASK_STATE
	return READ_ONCE(task->__state);
#else
	return READ_ONCE(task->state);
#endif
}

#ifdef HAVE_VM_FLAGS_SET
#define compat_vm_flags_set vm_flags_set
#else
#define compat_vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#ifndef TASK_SIZE_MAX
#define TASK_SIZE_MAX TASK_SIZE
#endif

#if defined(FOLL_NOFAULT) || defined(HAVE_FOLL_NOFAULT_ENUM)
#define COMPAT_FOLL_PRESENT FOLL_NOFAULT
#else
#define COMPAT_FOLL_PRESENT FOLL_NOWAIT /* it may start to read the page in */
#endif

/* Under mmap_lock. NULL unless the page is in memory; else the caller puts it. */
static inline struct page *compat_get_present_page(struct mm_struct *mm, unsigned long address)
{
	struct page *page;

#ifdef HAVE_GUP_WITHOUT_VMAS
	long count = get_user_pages_remote(mm, address, 1, COMPAT_FOLL_PRESENT, &page, NULL);
#else
	long count = get_user_pages_remote(mm, address, 1, COMPAT_FOLL_PRESENT, &page, NULL, NULL);
#endif
	return count == 1 ? page : NULL;
}

static inline bool compat_task_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

/* On PREEMPT_RT, the state of a thread that waits for a spinlock. */
#ifndef TASK_RTLOCK_WAIT
#define TASK_RTLOCK_WAIT 0
#endif

/* The state that a thread is in as it begins to wait for an RT lock tells what that stands for. */
static inline bool compat_waits_for_rt_spinlock(void)
{
	return compat_task_state(current) & TASK_RTLOCK_WAIT;
}

/* Where in each sleeping lock its owner is, or -1. On PREEMPT_RT, writers queue on an inner mutex. */
#ifdef HAVE_RT_MUTEX_BASE
#define COMPAT_RT_MUTEX_OWNER offsetof(struct rt_mutex_base, owner)
#else
#define COMPAT_RT_MUTEX_OWNER offsetof(struct rt_mutex, owner)
#endif
#if defined(CONFIG_PREEMPT_RT) && defined(HAVE_RT_MUTEX_BASE)
#define COMPAT_MUTEX_OWNER (-1)
#define COMPAT_RWSEM_OWNER (-1)
#define COMPAT_RWSEM_MUTEX_OFFSET offsetof(struct rw_semaphore, rwbase.rtmutex)
#else
#define COMPAT_MUTEX_OWNER offsetof(struct mutex, owner)
#define COMPAT_RWSEM_OWNER offsetof(struct rw_semaphore, owner)
#define COMPAT_RWSEM_MUTEX_OFFSET 0
#endif

/* NULL once the probe is being removed. */
#ifdef HAVE_GET_KRETPROBE
#define compat_kretprobe_of(instance) get_kretprobe(instance)
#else
#define compat_kretprobe_of(instance) READ_ONCE((instance)->rp)
#endif

/* The parameters of a sched_switch probe, and in its body the state that prev leaves in. */
#ifdef HAVE_SWITCH_STATE
#define SWITCH_PARAMETERS                                                             \
	void *data, bool preempt, struct task_struct *prev, struct task_struct *next, \
		unsigned int prev_state
#define SWITCH_PREV_STATE (preempt ? TASK_RUNNING : prev_state)
#else
#define SWITCH_PARAMETERS \
	void *data, bool preempt, struct task_struct *prev, struct task_struct *next
#define SWITCH_PREV_STATE (preempt ? TASK_RUNNING : compat_task_state(prev))
#endif

#endif
