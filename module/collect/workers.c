// SPDX-License-Identifier: GPL-2.0
/*
 * A thread's frame is parked while it is off the CPU. It may go on on a CPU that is not sampled, so
 * frames are followed on all of them. Each CPU is given the time that was spent on it, and the last
 * one counts the run.
 */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <trace/events/sched.h>
#include <trace/events/workqueue.h>

#include "collect/probes.h"
#include "collect/workers.h"
#include "table/memory.h"

#define PARKING_BITS 11
#define PARKING_WAYS 8

/*
 * Only the CPU that is switching a task touches its place, and the scheduler orders one switch of a
 * task before the next. So a place needs no lock, once it has been claimed.
 */
struct parking {
	struct task_struct *tasks[PARKING_WAYS]; /* or NULL; only compared */
	struct thread_frame frames[PARKING_WAYS];
};

static struct parking *parkings;

static u64 read_clock(void)
{
	return thread_clock(this_cpu_ptr(&kprof_irq_state), ktime_get_ns());
}

/* Returns the time since the last call. */
static __always_inline u64 advance(struct thread_frame *thread)
{
	u64 clock = read_clock(), ns = time_since(clock, thread->frame.since);

	thread->frame.since = clock;
	thread->own_ns += ns;
	return ns;
}

/* A poll's time stays in its frame until its function is known. */
static void add_time_so_far(struct serving *state)
{
	u64 ns = advance(&state->thread);
	struct durations *value;

	if (!this_bank() || state->thread.frame.type != KPROF_WORK_WORKQUEUE)
		return;
	value = work_value(state, this_bank(), KPROF_WORK_WORKQUEUE, state->thread.frame.function,
			   NULL);
	if (value)
		value->totals.total_ns += ns;
}

static __always_inline void begin_thread(struct serving *state, enum kprof_work type,
					 unsigned long function, u64 own_ns)
{
	state->thread.frame.function = function;
	state->thread.frame.since = read_clock();
	state->thread.own_ns = own_ns;

	/* As in begin_hard(). */
	barrier();
	state->thread.frame.type = type;
}

static void item_begins(void *data, struct work_struct *work)
{
	unsigned long flags;

	if (unlikely(in_serving_softirq())) {
		begin_soft(KPROF_WORK_WORKQUEUE, work, work->func);
		return;
	}
	local_irq_save(flags);
	begin_thread(this_cpu_ptr(kprof_serving), KPROF_WORK_WORKQUEUE,
		     function_address(work->func), 0);
	local_irq_restore(flags);
}

static void item_ends(void *data, struct work_struct *work, work_func_t function)
{
	struct serving *state;
	unsigned long flags;

	if (unlikely(in_serving_softirq())) {
		end_soft(KPROF_WORK_WORKQUEUE, work);
		return;
	}
	local_irq_save(flags);
	state = this_cpu_ptr(kprof_serving);
	if (likely(state->thread.frame.type && this_bank())) {
		u64 counted_ns = state->thread.own_ns;

		advance(&state->thread);
		count_work(state, this_bank(), KPROF_WORK_WORKQUEUE, state->thread.frame.function,
			   NULL, state->thread.own_ns, counted_ns);
	}
	state->thread.frame.type = KPROF_WORK_NONE;
	local_irq_restore(flags);
}

/* NULL until this thread has ended a poll here. */
static struct poller *find_poller(struct serving *state)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(state->pollers); i++)
		if (state->pollers[i].pid == current->pid)
			return &state->pollers[i];
	return NULL;
}

/* A switch or a new bank is about to part a poll from the samples that it has had. */
static void name_poll_so_far(struct serving *state)
{
	struct bank *bank = this_bank();
	const struct poller *poller =
		bank && bank->log.in_poll[KPROF_CONTEXT_KERNEL] ? find_poller(state) : NULL;

	if (poller)
		serving_name_poll(state, &bank->log, KPROF_CONTEXT_KERNEL, poller->function);
}

bool workers_end_poll(struct serving *state, struct bank *bank, unsigned long function,
		      const char *device)
{
	struct poller *poller = find_poller(state);
	bool timed = state->thread.frame.type;

	if (!poller)
		poller = &state->pollers[state->next_poller++ % ARRAY_SIZE(state->pollers)];
	*poller = (struct poller){ current->pid, function };
	if (timed) {
		advance(&state->thread);
		count_work(state, bank, KPROF_WORK_NAPI, function, device, state->thread.own_ns, 0);
	}
	if (bank->log.in_poll[KPROF_CONTEXT_KERNEL])
		serving_name_poll(state, &bank->log, KPROF_CONTEXT_KERNEL, function);
	begin_thread(state, KPROF_WORK_NAPI, 0, 0);
	return timed;
}

static struct parking *parking_of(const struct task_struct *task)
{
	return &parkings[hash_ptr(task, PARKING_BITS)];
}

static void park(const struct thread_frame *thread, struct task_struct *task)
{
	struct parking *parking = parking_of(task);
	unsigned int i;

	for (i = 0; i < PARKING_WAYS; i++) {
		/* Fully ordered; pairs with the release in thread_arrives(). */
		if (!READ_ONCE(parking->tasks[i]) && !cmpxchg(&parking->tasks[i], NULL, task)) {
			parking->frames[i] = *thread;
			return;
		}
	}
	if (this_bank())
		this_bank()->tally.work_dropped++;
}

static bool is_napi_thread(const struct task_struct *task)
{
	return task->flags & PF_KTHREAD &&
	       (!memcmp(task->comm, "napi/", 5) || !memcmp(task->comm, "backlog_", 8));
}

/* A NAPI thread that goes to sleep is between two polls, unless it sleeps for a spinlock. */
static noinline void thread_leaves(struct serving *state, struct task_struct *task,
				   unsigned int task_state)
{
	add_time_so_far(state);
	if (state->thread.frame.type == KPROF_WORK_NAPI ?
		    (task_state == TASK_RUNNING || task_state & TASK_RTLOCK_WAIT) &&
			    is_napi_thread(task) :
		    task_state != TASK_DEAD) {
		name_poll_so_far(state);
		park(&state->thread, task);
	}
	state->thread.frame.type = KPROF_WORK_NONE;

	/* Or an NMI could set the mark again. */
	barrier();
	if (this_bank())
		this_bank()->log.in_poll[KPROF_CONTEXT_KERNEL] = NULL;
}

static noinline void thread_arrives(struct serving *state, struct task_struct *task)
{
	struct parking *parking = parking_of(task);
	unsigned int i;

	state->leaving = current;
	UNROLLED
	for (i = 0; i < PARKING_WAYS; i++)
		if (READ_ONCE(parking->tasks[i]) == task)
			break;
	if (i < PARKING_WAYS) {
		const struct thread_frame *parked = &parking->frames[i];

		begin_thread(state, parked->frame.type, parked->frame.function, parked->own_ns);

		/* Pairs with the cmpxchg in park(). */
		smp_store_release(&parking->tasks[i], NULL);
	} else if (is_napi_thread(task)) {
		begin_thread(state, KPROF_WORK_NAPI, 0, 0);
	}
}

static void task_switch(SWITCH_PARAMETERS)
{
	struct serving *state = this_cpu_ptr(kprof_serving);

	if (state->thread.frame.type)
		thread_leaves(state, prev, SWITCH_PREV_STATE);
	if (next->flags & PF_KTHREAD && next->pid &&
	    (next->flags & PF_WQ_WORKER || is_napi_thread(next)))
		thread_arrives(state, next);
}

/* No item may begin before its switches and its end can be seen. */
static struct probe probes[] = {
	PROBE(sched_switch, task_switch),
	PROBE(workqueue_execute_end, item_ends),
	PROBE(workqueue_execute_start, item_begins),
};

size_t workers_bytes(void)
{
	return sizeof(*parkings) << PARKING_BITS;
}

int workers_start(void)
{
	parkings = memory_alloc(workers_bytes(), __GFP_ZERO, NUMA_NO_NODE);
	return parkings ? probes_attach(probes, ARRAY_SIZE(probes)) : -ENOMEM;
}

void workers_stop(void)
{
	probes_detach(probes, ARRAY_SIZE(probes));
	kvfree(parkings);
	parkings = NULL;
}

/* So that a long item's time is in the snapshot that it falls in. */
void workers_before_swap(void)
{
	struct serving *state = this_cpu_ptr(kprof_serving);

	if (!state->thread.frame.type)
		return;
	add_time_so_far(state);
	if (state->thread.frame.type == KPROF_WORK_NAPI)
		name_poll_so_far(state);
}
