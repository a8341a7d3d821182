// SPDX-License-Identifier: GPL-2.0
/*
 * Follows each thread through the scheduler's tracepoints. Its slot gathers one stretch
 * on the CPU and the wait after it. When it next gets a CPU, both go into that CPU's bank
 * as one entry, keyed by where it waited.
 *
 * The probes run under a run queue's lock with interrupts off: they wake nothing and
 * allocate nothing. Times are read under the slot's lock, so they never run backwards.
 */
#include <linux/ktime.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "probes.h"
#include "slots.h"
#include "wait_stacks.h"
#include "waits.h"

static struct slots slots;
static struct waits_setup setup;
static atomic64_t unfollowed;

/* The slot of the thread on this CPU, for a tick to find with no lock. */
static DEFINE_PER_CPU(struct slot *, kprof_running_slot);

/* A tick that was held off across a switch tells the next thread, whose stall it mostly was not. */
void waits_note_stall(u64 periods)
{
	struct slot *slot = __this_cpu_read(kprof_running_slot);
	s64 running_ns;

	if (!slot)
		return;
	running_ns = max_t(s64, ktime_get_mono_fast_ns() - slot->arrived_ns, 0);
	atomic_long_add(min(periods, div_u64(running_ns, setup.period_ns)), &slot->stalls);
}

static void enter_phase(struct slot *slot, enum phase phase, u64 now)
{
	slot->spent_ns[slot->phase] += now - slot->since_ns;
	slot->since_ns = now;
	slot->phase = phase;
}

/* Moves the slot's time into the value. */
static void add_time(struct wait_value *value, struct slot *slot)
{
	if (!value->common.first_ns || slot->left_ns < value->common.first_ns)
		value->common.first_ns = slot->left_ns;
	value->common.last_ns = max(value->common.last_ns, slot->left_ns);
	value->running_ns += slot->spent_ns[PHASE_RUNNING];
	value->runnable_ns += slot->spent_ns[PHASE_RUNNABLE];
	value->blocked_ns += slot->spent_ns[PHASE_BLOCKED];
	slot->unstalled_ns += slot->spent_ns[PHASE_RUNNING];

	if (atomic_long_read(&slot->stalls)) {
		u64 ns = min((u64)atomic_long_xchg(&slot->stalls, 0) * setup.period_ns,
			     slot->unstalled_ns);

		value->stalled_ns += ns;
		slot->unstalled_ns -= ns;
	}
	memset(slot->spent_ns, 0, sizeof(slot->spent_ns));
}

/* A CPU that is coming or going has no bank. The time then stays in the slot. */
static void move_to_bank(struct slot *slot)
{
	struct bank *bank = __this_cpu_read(kprof_sampler.bank);
	struct recorded_key *key = slot_key(slot);
	struct wait_value *value, lost = {};

	if (!bank)
		return;
	value = histogram_get(&bank->waits, &key->head.word, recorded_key_words(key));
	if (unlikely(!value)) {
		add_time(&lost, slot);
		bank->tally.waits_dropped++;
		return;
	}
	if (!value->common.count++ && histogram_half_full(&bank->waits))
		sample_request_fold(bank);
	add_time(value, slot);
}

static enum kprof_wait wait_of(const struct task_struct *task, unsigned int state)
{
	/* A sleep that a signal has cancelled is already running again, and gets no wake-up. */
	if (state == TASK_RUNNING || compat_task_state(task) == TASK_RUNNING)
		return KPROF_WAIT_PREEMPTED;
	if (task->in_iowait)
		return KPROF_WAIT_IO;

	/* Where the probe must read the state itself, a waker may have got there first. */
	if (state == TASK_WAKING && task->sched_contributes_to_load)
		return KPROF_WAIT_UNINTERRUPTIBLE;
	return (state & TASK_IDLE) == TASK_UNINTERRUPTIBLE || state & TASK_RTLOCK_WAIT ?
		       KPROF_WAIT_UNINTERRUPTIBLE :
		       KPROF_WAIT_SLEEP;
}

/* Says where the thread is off the CPU. One that has been unhashed keeps its last numbers. */
static void describe(struct slot *slot, enum kprof_wait wait, bool with_stack, u64 now)
{
	struct recorded_key *key = slot_key(slot);

	key->head = (union sample_head){ .context = KPROF_CONTEXT_KERNEL, .kind = wait };
	if (pid_alive(slot->task) || !slot->left_ns)
		identify_task(&key->origin.task, slot->task, setup.namespace);
	else
		rename_task(&key->origin.task, slot->task);
	activity_of(&key->origin.activity, slot->task, slot->phase != PHASE_RUNNING);
	if (with_stack)
		wait_stack_walk(key, slot->task, setup.stacks);
	slot->left_ns = now;
}

/* For a thread that is first seen in this phase. */
static struct slot *follow(struct slot_bucket *bucket, struct task_struct *task, enum phase phase,
			   u64 now)
{
	struct slot *slot = slot_add(&slots, bucket, task);

	if (slot) {
		slot->phase = phase;
		slot->since_ns = now;
		describe(slot, KPROF_WAIT_PREEMPTED, false, now);
	}
	return slot;
}

static void switch_out(struct task_struct *task, unsigned int state)
{
	struct slot_bucket *bucket = slots_bucket(&slots, task);
	enum kprof_wait wait = wait_of(task, state);
	struct slot *slot;
	u64 now;

	raw_spin_lock(&bucket->lock);
	now = ktime_get_ns();
	slot = slot_find(bucket, task) ?: follow(bucket, task, PHASE_RUNNING, now);
	if (slot && state == TASK_DEAD) {
		enter_phase(slot, PHASE_RUNNING, now);
		describe(slot, KPROF_WAIT_PREEMPTED, false, now);
		move_to_bank(slot);
		slot_remove(&slots, bucket, slot);
	} else if (slot) {
		enter_phase(slot, wait == KPROF_WAIT_PREEMPTED ? PHASE_RUNNABLE : PHASE_BLOCKED,
			    now);
		describe(slot, wait, setup.stacks || wait != KPROF_WAIT_PREEMPTED, now);
	}
	raw_spin_unlock(&bucket->lock);
}

static struct slot *switch_in(struct task_struct *task)
{
	struct slot_bucket *bucket = slots_bucket(&slots, task);
	struct slot *slot;
	u64 now;

	raw_spin_lock(&bucket->lock);
	now = ktime_get_ns();
	slot = slot_find(bucket, task);
	if (slot) {
		/* No wake-up was seen, so it came before the thread had left the CPU. */
		if (slot->phase == PHASE_BLOCKED)
			slot->phase = PHASE_RUNNABLE;
		enter_phase(slot, PHASE_RUNNING, now);
		move_to_bank(slot);
		slot->unstalled_ns = 0;
	} else {
		slot = follow(bucket, task, PHASE_RUNNING, now);
	}
	if (slot)
		slot->arrived_ns = now;
	raw_spin_unlock(&bucket->lock);
	return slot;
}

/* Only the idle threads have the number 0. Others may be marked idle for a while. */
static void task_switch(SWITCH_PARAMETERS)
{
	__this_cpu_write(kprof_running_slot, NULL);
	if (prev->pid)
		switch_out(prev, SWITCH_PREV_STATE);
	if (next->pid)
		__this_cpu_write(kprof_running_slot, switch_in(next));
}

/*
 * In the waker: sched_wakeup may fire only once the target CPU has left idle and taken an IPI.
 * A thread that wakes itself may do so with interrupts on.
 */
static void task_woken(void *data, struct task_struct *task)
{
	struct slot_bucket *bucket = slots_bucket(&slots, task);
	unsigned long flags;
	struct slot *slot;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	slot = slot_find(bucket, task);
	if (slot && slot->phase == PHASE_BLOCKED)
		enter_phase(slot, PHASE_RUNNABLE, ktime_get_ns());
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
}

/* Follows a thread that the probes have not seen yet. A new or exiting one is left to them. */
static void adopt(struct task_struct *task)
{
	struct slot_bucket *bucket = slots_bucket(&slots, task);
	unsigned long flags;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	if (!slot_find(bucket, task) && !READ_ONCE(task->exit_state) &&
	    compat_task_state(task) != TASK_NEW) {
		enum kprof_wait wait = wait_of(task, compat_task_state(task));
		enum phase phase = wait == KPROF_WAIT_PREEMPTED ? PHASE_RUNNABLE : PHASE_BLOCKED;
		bool running = compat_task_on_cpu(task);
		struct slot *slot =
			follow(bucket, task, running ? PHASE_RUNNING : phase, ktime_get_ns());

		/* It cannot get a CPU while we hold this lock, so its stack holds still. */
		if (slot && !running)
			describe(slot, wait, true, slot->since_ns);
		if (!slot)
			atomic64_inc(&unfollowed);
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
}

static void task_born(void *data, struct task_struct *task)
{
	struct slot_bucket *bucket = slots_bucket(&slots, task);

	raw_spin_lock(&bucket->lock);
	if (!slot_find(bucket, task) && !follow(bucket, task, PHASE_RUNNABLE, ktime_get_ns()))
		atomic64_inc(&unfollowed);
	raw_spin_unlock(&bucket->lock);
}

/* Wake-ups first, so that no sleep is seen without its end. Births last, for the same reason. */
static struct probe probes[] = {
	PROBE(sched_waking, task_woken),
	PROBE(sched_switch, task_switch),
	PROBE(sched_wakeup_new, task_born),
};

/* For a thread that may never be switched in. */
static void find_running_slot(void *unused)
{
	struct slot_bucket *bucket = slots_bucket(&slots, current);

	raw_spin_lock(&bucket->lock);
	__this_cpu_write(kprof_running_slot, slot_find(bucket, current));
	raw_spin_unlock(&bucket->lock);
}

size_t waits_bytes(unsigned int max_tasks, bool stacks)
{
	return slots_bytes(max_tasks, wait_stack_depth(stacks));
}

int waits_start(const struct waits_setup *new_setup)
{
	struct task_struct *process, *task;
	int err;

	setup = *new_setup;
	atomic64_set(&unfollowed, 0);
	err = slots_init(&slots, setup.max_tasks, wait_stack_depth(setup.stacks)) ?:
		      wait_stacks_init();
	err = err ?: probes_attach(probes, ARRAY_SIZE(probes));
	if (err) {
		waits_stop();
		return err;
	}

	rcu_read_lock();
	for_each_process_thread(process, task)
		adopt(task);
	rcu_read_unlock();
	on_each_cpu(find_running_slot, NULL, true);
	return 0;
}

static void forget_running_slot(void *unused)
{
	__this_cpu_write(kprof_running_slot, NULL);
}

void waits_stop(void)
{
	probes_detach(probes, ARRAY_SIZE(probes));

	/* An offline CPU last ran its idle thread, which has none. */
	on_each_cpu(forget_running_slot, NULL, true);
	wait_stacks_exit();
	slots_deinit(&slots);
}

/* Takes the time of one slot that has not been counted up to the given time. */
static bool take_one(struct slot_bucket *bucket, u64 until, struct recorded_key *key,
		     struct wait_value *value)
{
	struct slot *slot;

	raw_spin_lock_irq(&bucket->lock);
	for (slot = bucket->first; slot && slot->settled_ns == until; slot = slot->next)
		;
	if (slot) {
		u64 now = ktime_get_ns();

		slot->settled_ns = until;
		if (slot->phase == PHASE_BLOCKED && compat_task_state(slot->task) == TASK_RUNNING)
			slot->phase = PHASE_RUNNABLE;
		enter_phase(slot, slot->phase, now);
		if (slot->phase == PHASE_RUNNING)
			describe(slot, KPROF_WAIT_PREEMPTED, false, now);
		memcpy(key, slot->key, recorded_key_words(slot_key(slot)) * sizeof(u64));
		*value = (struct wait_value){};
		add_time(value, slot);

		/* Its mappings are those of now, and the recorder forgets older ones. */
		slot->left_ns = now;
	}
	raw_spin_unlock_irq(&bucket->lock);
	return slot;
}

u64 waits_settle(wait_sink *sink, void *context)
{
	static struct recorded_key key;
	u64 round = ktime_get_ns();
	struct wait_value value;
	unsigned int i;

	for (i = 0; i < 1U << slots.bits; i++) {
		while (READ_ONCE(slots.buckets[i].first) &&
		       take_one(&slots.buckets[i], round, &key, &value)) {
			sink(context, &key, &value);
			cond_resched();
		}
	}
	return atomic64_xchg(&unfollowed, 0);
}
