// SPDX-License-Identifier: GPL-2.0
/*
 * Follows each thread through the scheduler's tracepoints. Its state gathers one stretch
 * on the CPU and the wait after it. When it next gets a CPU, both go into that CPU's bank
 * as one entry, keyed by where it waited.
 *
 * The probes run under a run queue's lock with interrupts off: they wake nothing and
 * allocate nothing. Times are read under the state's lock, so they never run backwards.
 */
#include <linux/ktime.h>
#include <linux/sched/signal.h>
#include <trace/events/sched.h>

#include "collect/collector.h"
#include "collect/copies.h"
#include "collect/latency.h"
#include "collect/probes.h"
#include "collect/sleepers.h"
#include "collect/threads.h"
#include "collect/wait_store.h"
#include "collect/wakers.h"
#include "lock.h"
#include "table/lengths.h"
#include "table/memory.h"
#include "sample/copy.h"

struct scratch {
	u64 frames[STACK_WORDS];
};

static struct threads threads;
static struct collect_setup setup;
static struct stack_limits limits;
static bool has_links; /* an older recorder's records have no place for them */
static atomic64_t unfollowed;
static struct scratch __percpu *scratch;

/* The state of the thread on this CPU, for a tick to find with no lock. */
static DEFINE_PER_CPU(struct thread_state *, kprof_running_thread);

/* A delayed tick may fire after a switch, so cap the stall at this thread's run time. */
static void note_stall(u64 periods)
{
	struct thread_state *thread = __this_cpu_read(kprof_running_thread);
	s64 running_ns;

	if (!thread)
		return;
	running_ns = max_t(s64, ktime_get_mono_fast_ns() - thread->arrived_ns, 0);
	atomic_long_add(min(periods, div_u64(running_ns, setup.period_ns)), &thread->stalls);
}

static void enter_phase(struct thread_state *thread, enum phase phase, u64 now)
{
	thread->spent_ns[thread->phase] += now - thread->since_ns;
	thread->since_ns = now;
	thread->phase = phase;
}

/* Moves the thread's time into the value. */
static __always_inline void add_time(struct wait_value *value, struct thread_state *thread)
{
	if (!value->common.first_ns || thread->left_ns < value->common.first_ns)
		value->common.first_ns = thread->left_ns;
	value->common.last_ns = max(value->common.last_ns, thread->left_ns);
	value->running_ns += thread->spent_ns[PHASE_RUNNING];
	value->runnable_ns += thread->spent_ns[PHASE_RUNNABLE];
	value->blocked_ns += thread->spent_ns[PHASE_BLOCKED];
	value->throttled_ns += min(thread->throttled_ns, thread->spent_ns[PHASE_RUNNABLE]);
	thread->throttled_ns = 0;
	thread->unstalled_ns += thread->spent_ns[PHASE_RUNNING];

	if (atomic_long_read(&thread->stalls)) {
		u64 ns = min((u64)atomic_long_xchg(&thread->stalls, 0) * setup.period_ns,
			     thread->unstalled_ns);

		value->stalled_ns += ns;
		thread->unstalled_ns -= ns;
	}
	memset(thread->spent_ns, 0, sizeof(thread->spent_ns));
}

static noinline void note_slow_wakeup(struct wait_value *value, u64 ns, u64 now)
{
	if (!latency_was_paused(now - ns, now))
		latencies_add(&value->wakeups, &(struct latencies){ 1, ns, ns, now - ns });
}

static noinline void note_new_length(struct bank *bank, u64 alike)
{
	bank->tally.waits_dropped += !alike;
	if (part_half_full(&bank->parts[COLLECT_WAITS]))
		sample_request_flush(bank);
}

static __always_inline void count_length(struct bank *bank, struct wait_value *value,
					 enum kprof_length of, u64 ns)
{
	u64 alike = ns ? lengths_count(&bank->parts[COLLECT_WAITS], &value->stored, of, ns) : 2;

	if (unlikely(alike < 2))
		note_new_length(bank, alike);
}

/* The thread's wait has ended. */
static __always_inline void count_lengths(struct bank *bank, struct wait_value *value,
					  struct thread_state *thread)
{
	u64 throttled = min(thread->throttled_ns, thread->spent_ns[PHASE_RUNNABLE]);
	u64 runnable = thread->spent_ns[PHASE_RUNNABLE] - throttled;
	u64 blocked = thread->spent_ns[PHASE_BLOCKED];

	if (unlikely(thread->has_earlier)) {
		value->earlier_runnable_ns += thread->earlier_ns[KPROF_LENGTH_RUNNABLE];
		value->earlier_blocked_ns += thread->earlier_ns[KPROF_LENGTH_BLOCKED];
		runnable += thread->earlier_ns[KPROF_LENGTH_RUNNABLE];
		throttled += thread->earlier_ns[KPROF_LENGTH_THROTTLED];
		blocked += thread->earlier_ns[KPROF_LENGTH_BLOCKED];
	}
	count_length(bank, value, KPROF_LENGTH_RUNNABLE, runnable);
	count_length(bank, value, KPROF_LENGTH_THROTTLED, throttled);
	count_length(bank, value, KPROF_LENGTH_BLOCKED, blocked);
	if (unlikely(runnable + throttled >= KPROF_LEAST_LATENCY_NS) &&
	    thread_key(thread)->site.head.linked)
		note_slow_wakeup(value, runnable + throttled, thread->since_ns);
}

static noinline void forget_earlier(struct thread_state *thread)
{
	memset(thread->earlier_ns, 0, sizeof(thread->earlier_ns));
	thread->has_earlier = false;
}

static noinline void drop_time(struct bank *bank, struct thread_state *thread)
{
	add_time(&(struct wait_value){}, thread);
	bank->tally.waits_dropped++;
}

static noinline struct wait_value *find_value(struct bank *bank, struct thread_state *thread,
					      struct last_entry *last)
{
	struct bank_part *part = &bank->parts[COLLECT_WAITS];
	struct task_site *key = thread_key(thread);
	struct wait_value *value;
	u32 words = WORDS(task_site_bytes(key));

	key->task.cgroup = cgroup_note_path(part->paths, thread->task);
	value = histogram_get(&part->table, thread->key, words);
	if (!value) {
		drop_time(bank, thread);
		return NULL;
	}
	*last = (struct last_entry){ bank->serial,
				     (struct histogram_entry *)((u64 *)value - words) - 1 };
	if (!value->common.count && part_half_full(part))
		sample_request_flush(bank);
	return value;
}

/* A CPU that is coming or going has no bank. The time then stays in the thread's state. */
static void move_to_bank(struct thread_state *thread)
{
	struct task_site *key = thread_key(thread);
	struct last_entry *last = &thread->last[key->site.head.linked];
	struct bank *bank = this_bank();
	struct wait_value *value;

	if (!bank)
		return;
	key->task.cgroup = cgroup_id_of(thread->task);
	if (key->site.head.user_depth)
		copies_end_wait(key, thread->task,
				thread->has_earlier ? U64_MAX :
						      thread->spent_ns[PHASE_RUNNABLE] +
							      thread->spent_ns[PHASE_BLOCKED]);

	/* The head comes before the frames, so a shorter key differs before it ends. */
	if (last->serial == bank->serial &&
	    histogram_same(last->entry->key, thread->key, last->entry->key_words))
		value = histogram_value(last->entry);
	else
		value = find_value(bank, thread, last);
	if (unlikely(!value))
		return;
	value->common.count++;
	if (has_links)
		count_lengths(bank, value, thread);
	add_time(value, thread);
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

/* frame is the probe's, or NULL for a thread that is off the CPU. */
static void take_stack(struct thread_state *thread, const unsigned long *frame)
{
	const struct stack_top top = { .task = thread->task, .frame = frame };
	struct site *site = &thread_key(thread)->site;
	struct bank *bank = this_bank();
	u64 *frames = this_cpu_ptr(scratch)->frames;
	struct stack_shape shape =
		unwind(frames, &top, limits, bank ? bank->parts[COLLECT_WAITS].unwind_cache : NULL);

	shape.truncated &= limits.user_depth != 0;
	site_set_shape(site, shape);
	memcpy(site->frames, frames, head_depth(site->head) * sizeof(u64));
}

/*
 * For the current thread. One that waits for a lock has had its stack taken already. That matters
 * before Linux 5.16, whose unwinder stops at a return probe.
 */
static __always_inline void take_blocked(struct thread_state *thread, const unsigned long *frame)
{
	const struct lock_wait *wait =
		setup.config_flags & KPROF_CONFIG_LOCKS ? sleeper_wait() : NULL;
	struct site *site = &thread_key(thread)->site;
	const struct site *from;

	if (likely(!wait)) {
		take_stack(thread, frame);
		if (has_links)
			site_set_link(site, &(struct link){});
		return;
	}
	from = &wait_key(wait)->site;
	site_set_shape(site, (struct stack_shape){ from->head.kernel_depth, from->head.user_depth,
						   from->head.flags & KPROF_SAMPLE_TRUNCATED });
	memcpy(site->frames, from->frames, head_depth(site->head) * sizeof(u64));
	site_set_link(site, &(struct link){ site_link(from)->lock, site_link(from)->lock_type,
					    .lock_class = site_link(from)->lock_class });
}

/* Says where the thread is off the CPU. One that has been unhashed keeps its last numbers. */
static void describe(struct thread_state *thread, enum kprof_wait wait, u64 now)
{
	struct task_site *key = thread_key(thread);

	key->site.head = (union key_head){ .context = KPROF_CONTEXT_KERNEL, .kind = wait };
	if (pid_alive(thread->task) || !thread->left_ns)
		identify_task(&key->task, thread->task, setup.namespace);
	else
		rename_task(&key->task, thread->task);
	key->site.syscall =
		thread->phase == PHASE_RUNNING ? (union syscall_id){} : syscall_of(thread->task);
	thread->left_ns = now;
}

/* For a thread that is first seen in this phase. */
static struct thread_state *follow(struct thread_bucket *bucket, struct task_struct *task,
				   enum phase phase, u64 now)
{
	struct thread_state *thread = thread_add(&threads, bucket, task);

	if (thread) {
		thread->phase = phase;
		thread->since_ns = now;
		describe(thread, KPROF_WAIT_PREEMPTED, now);
	}
	return thread;
}

/* For a thread that now waits for a CPU. Returns whether it is throttled. */
static bool watch_quota(struct thread_state *thread, u64 now)
{
	return compat_task_in_group(thread->task) &&
	       throttle_add(&thread->queued, thread->task, now);
}

/* Returns whether it was still taken to be throttled. */
static bool start_running(struct thread_state *thread, u64 now)
{
	bool resumed = false;

	if (thread->queued.queue)
		thread->throttled_ns += throttle_remove(&thread->queued, &resumed, now);
	enter_phase(thread, PHASE_RUNNING, now);
	return resumed;
}

/* One context switch. */
struct handover {
	u64 now;
	bool quota_changed; /* one of the two threads' groups has just been stopped or resumed */
};

static void switch_out(struct task_struct *task, unsigned int state, const unsigned long *frame,
		       struct handover *handover)
{
	struct thread_bucket *bucket = threads_bucket(&threads, task);
	enum kprof_wait wait = wait_of(task, state);
	struct thread_state *thread;
	u64 now;

	raw_spin_lock(&bucket->lock);
	handover->now = now = ktime_get_ns();
	thread = thread_find(bucket, task) ?: follow(bucket, task, PHASE_RUNNING, now);
	if (thread && state == TASK_DEAD) {
		start_running(thread, now);
		describe(thread, KPROF_WAIT_PREEMPTED, now);
		move_to_bank(thread);
		thread_remove(&threads, bucket, thread);
	} else if (thread) {
		enter_phase(thread, wait == KPROF_WAIT_PREEMPTED ? PHASE_RUNNABLE : PHASE_BLOCKED,
			    now);
		describe(thread, wait, now);
		if (wait == KPROF_WAIT_PREEMPTED)
			handover->quota_changed =
				watch_quota(thread, now) && COMPAT_THROTTLES_GROUPS;
		if (wait != KPROF_WAIT_PREEMPTED)
			take_blocked(thread, frame);
		else if (limits.user_depth)
			take_stack(thread, frame);
	}
	raw_spin_unlock(&bucket->lock);
}

/* No wake-up was seen, so it came before the thread had left the CPU. */
static noinline void woke_early(struct thread_state *thread)
{
	struct site *site = &thread_key(thread)->site;

	thread->phase = PHASE_RUNNABLE;
	if (!site->head.linked)
		return;
	site_link(site)->party = thread->early_waker.party;
	site_link(site)->number = thread->early_waker.number;
	memcpy(site_link(site)->thread, thread->early_waker.thread, KPROF_COMM_SIZE);
}

static struct thread_state *switch_in(struct task_struct *task, struct handover *handover)
{
	struct thread_bucket *bucket = threads_bucket(&threads, task);
	struct thread_state *thread;
	u64 now;

	raw_spin_lock(&bucket->lock);
	thread = thread_find(bucket, task);

	/* The time of the switch was read before this lock was taken. */
	now = max(handover->now ?: ktime_get_ns(), thread ? thread->since_ns : 0);
	handover->now = now;
	if (thread) {
		if (unlikely(thread->phase == PHASE_BLOCKED))
			woke_early(thread);
		handover->quota_changed |= start_running(thread, now);
		move_to_bank(thread);
		thread->unstalled_ns = 0;
		if (unlikely(thread->has_earlier))
			forget_earlier(thread);
	} else {
		thread = follow(bucket, task, PHASE_RUNNING, now);
	}
	if (thread)
		thread->arrived_ns = now;
	raw_spin_unlock(&bucket->lock);
	return thread;
}

/* Only the idle threads have the number 0. Others may be marked idle for a while. */
static notrace void task_switch(SWITCH_PARAMETERS)
{
	struct handover handover = {};

	__this_cpu_write(kprof_running_thread, NULL);
	if (prev->pid)
		switch_out(prev, SWITCH_PREV_STATE, __builtin_frame_address(0), &handover);
	if (next->pid)
		__this_cpu_write(kprof_running_thread, switch_in(next, &handover));
	else
		handover.quota_changed |= throttle_has_runnable();
	throttle_review(handover.quota_changed, handover.now);
}

/*
 * In the waker: sched_wakeup may fire only once the target CPU has left idle and taken an IPI.
 * A thread that wakes itself may do so with interrupts on.
 */
static void task_woken(void *data, struct task_struct *task)
{
	struct thread_bucket *bucket = threads_bucket(&threads, task);
	unsigned long flags;
	struct thread_state *thread;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	thread = thread_find(bucket, task);
	if (thread && thread->phase == PHASE_BLOCKED) {
		enter_phase(thread, PHASE_RUNNABLE, ktime_get_ns());
		if (thread_key(thread)->site.head.linked)
			waker_now(site_link(&thread_key(thread)->site), task);
	} else if (thread && has_links) {
		waker_now(&thread->early_waker, task);
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
}

static noinline void queue_for_quota(struct task_struct *task)
{
	struct thread_bucket *bucket = threads_bucket(&threads, task);
	struct thread_state *thread;
	unsigned long flags;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	thread = thread_find(bucket, task);
	if (thread && thread->phase != PHASE_RUNNING)
		watch_quota(thread, ktime_get_ns());
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
}

/* Only now is it known which CPU the thread waits for, and whether its group may run there. */
static void task_queued(void *data, struct task_struct *task)
{
	if (compat_task_in_group(task))
		queue_for_quota(task);
}

/* Follows a thread that the probes have not seen yet. A new or exiting one is left to them. */
static void adopt(struct task_struct *task)
{
	struct thread_bucket *bucket = threads_bucket(&threads, task);
	unsigned long flags;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	if (!thread_find(bucket, task) && !READ_ONCE(task->exit_state) &&
	    compat_task_state(task) != TASK_NEW) {
		enum kprof_wait wait = wait_of(task, compat_task_state(task));
		enum phase phase = wait == KPROF_WAIT_PREEMPTED ? PHASE_RUNNABLE : PHASE_BLOCKED;
		bool running = compat_task_on_cpu(task);
		struct thread_state *thread =
			follow(bucket, task, running ? PHASE_RUNNING : phase, ktime_get_ns());

		/* It cannot get a CPU while we hold this lock, so its stack holds still. */
		if (thread && !running) {
			describe(thread, wait, thread->since_ns);
			take_stack(thread, NULL);
			if (phase == PHASE_RUNNABLE)
				watch_quota(thread, thread->since_ns);
			else if (has_links)
				site_set_link(&thread_key(thread)->site, &(struct link){});
		}
		if (!thread)
			atomic64_inc(&unfollowed);
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
}

static void task_born(void *data, struct task_struct *task)
{
	struct thread_bucket *bucket = threads_bucket(&threads, task);

	raw_spin_lock(&bucket->lock);
	if (!thread_find(bucket, task) && !follow(bucket, task, PHASE_RUNNABLE, ktime_get_ns()))
		atomic64_inc(&unfollowed);
	raw_spin_unlock(&bucket->lock);
	task_queued(data, task);
}

/* Wake-ups first, so that no sleep is seen without its end. Births last, for the same reason. */
static struct probe probes[] = {
	PROBE(sched_waking, task_woken),
	PROBE(sched_switch, task_switch),
	PROBE(sched_wakeup, task_queued),
	PROBE(sched_wakeup_new, task_born),
};

/* For a thread that may never be switched in. */
static void find_running_thread(void *unused)
{
	struct thread_bucket *bucket = threads_bucket(&threads, current);

	raw_spin_lock(&bucket->lock);
	__this_cpu_write(kprof_running_thread, thread_find(bucket, current));
	raw_spin_unlock(&bucket->lock);
}

static struct part_layout waits_layout(const struct collect_setup *wanted)
{
	return (struct part_layout){ wanted->table_bytes *
					     (wait_limits(wanted->config_flags).user_depth ? 8 : 2),
				     sizeof(struct wait_value), .unwinds = true,
				     .names_tasks = true,
				     .lengths_bytes = 2 * wanted->table_bytes };
}

static size_t waits_bytes(const struct collect_setup *wanted)
{
	return threads_bytes(wanted->max_threads,
			     wait_limits(wanted->config_flags).kernel_depth +
				     wait_limits(wanted->config_flags).user_depth);
}

static void forget_running_thread(void *unused)
{
	__this_cpu_write(kprof_running_thread, NULL);
}

static void waits_stop(void)
{
	probes_detach(probes, ARRAY_SIZE(probes));
	wakers_stop();

	/* An offline CPU last ran its idle thread, which has no state. */
	on_each_cpu(forget_running_thread, NULL, true);
	free_percpu(scratch);
	scratch = NULL;
	threads_deinit(&threads);
	throttle_stop();
}

static int waits_start(struct collect_setup *wanted)
{
	struct task_struct *process, *task;
	int err;

	if (!wanted->all_cpus || !wanted->period_ns)
		return -EINVAL;
	setup = *wanted;
	limits = wait_limits(wanted->config_flags);
	has_links = wanted->config_flags & KPROF_CONFIG_IDS;
	wanted->run_flags |= has_links ? KPROF_RUN_WAKERS : 0;
	atomic64_set(&unfollowed, 0);
	scratch = alloc_percpu_gfp(struct scratch, GFP_QUIET);
	err = scratch ? threads_init(&threads, setup.max_threads,
				     limits.kernel_depth + limits.user_depth) :
			-ENOMEM;
	err = err ?: throttle_start();
	if (!err && has_links)
		err = wakers_start(setup.namespace);
	err = err ?: probes_attach(probes, ARRAY_SIZE(probes));
	if (err) {
		waits_stop();
		return err;
	}

	rcu_read_lock();
	for_each_process_thread(process, task)
		adopt(task);
	rcu_read_unlock();
	on_each_cpu(find_running_thread, NULL, true);
	return 0;
}

/* The hook does nothing once no thread is followed, so it can stay. */
static void waits_before_swap(bool afresh)
{
	__this_cpu_write(kprof_sampler.on_stall, note_stall);
}

static void note_earlier(struct unfinished *wait, struct thread_state *thread)
{
	u64 throttled = min(thread->throttled_ns, thread->spent_ns[PHASE_RUNNABLE]);

	thread->earlier_ns[KPROF_LENGTH_THROTTLED] += throttled;
	thread->earlier_ns[KPROF_LENGTH_RUNNABLE] += thread->spent_ns[PHASE_RUNNABLE] - throttled;
	thread->earlier_ns[KPROF_LENGTH_BLOCKED] += thread->spent_ns[PHASE_BLOCKED];
	memcpy(wait->so_far_ns, thread->earlier_ns, sizeof(wait->so_far_ns));
	thread->has_earlier = thread->phase != PHASE_RUNNING;
	if (!thread->has_earlier)
		forget_earlier(thread);

	/* It goes under one key whether it has been woken or not, so that it can be found again. */
	if (wait->key.site.head.linked) {
		struct link *link = site_link(&wait->key.site);

		*link = (struct link){ link->lock, link->lock_type,
				       .lock_class = link->lock_class };
	}
}

/* Takes the time of one thread that has not been counted up to the given time. */
static bool take_one(struct thread_bucket *bucket, u64 until, struct unfinished *wait)
{
	struct thread_state *thread;

	raw_spin_lock_irq(&bucket->lock);
	for (thread = bucket->first; thread && thread->caught_up_ns == until; thread = thread->next)
		;
	if (thread) {
		u64 now = ktime_get_ns();

		thread->caught_up_ns = until;
		if (thread->phase == PHASE_BLOCKED &&
		    compat_task_state(thread->task) == TASK_RUNNING)
			woke_early(thread);
		enter_phase(thread, thread->phase, now);
		if (thread->phase == PHASE_RUNNING)
			describe(thread, KPROF_WAIT_PREEMPTED, now);
		memcpy(&wait->key, thread->key, task_site_bytes(thread_key(thread)));
		if (site_ticket(&wait->key.site))
			*site_ticket(&wait->key.site) = sleeper_ticket(thread->task);
		wait->key.task.cgroup =
			cgroup_write_path(wait->cgroup, thread->task, setup.root_cgroup);
		if (thread->queued.queue)
			thread->throttled_ns += throttle_collect(&thread->queued, now);
		note_earlier(wait, thread);
		wait->value = (struct wait_value){};
		add_time(&wait->value, thread);

		/* Its mappings are those of now, and the recorder forgets older ones. */
		thread->left_ns = now;
	}
	raw_spin_unlock_irq(&bucket->lock);
	return thread;
}

static void waits_catch_up(struct store *store, struct tally *tally)
{
	static struct unfinished wait;
	u64 round = ktime_get_ns();
	unsigned int i;

	assert_locked();
	for (i = 0; i < 1U << threads.bits; i++)
		while (READ_ONCE(threads.buckets[i].first) &&
		       take_one(&threads.buckets[i], round, &wait))
			waits_store_unfinished(store, tally, &wait);
	tally->threads_dropped += atomic64_xchg(&unfollowed, 0);
}

const struct collector waits_collector = {
	.config_flag = KPROF_CONFIG_WALL,
	.run_flag = KPROF_RUN_WALL,
	.refusal = IS_ENABLED(CONFIG_TRACEPOINTS) ?
			   NULL :
			   "waits need a kernel with tracepoints; record without them",
	.layout = waits_layout,
	.shared_bytes = waits_bytes,
	.start = waits_start,
	.stop = waits_stop,
	.before_swap = waits_before_swap,
	.flush = waits_flush,
	.catch_up = waits_catch_up,
	.output = waits_output,
};
