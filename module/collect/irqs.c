// SPDX-License-Identifier: GPL-2.0
/*
 * Follows handlers through their tracepoints, and gives each its own time only. All probes work
 * with interrupts off and skip NMIs, so the IRQ table has one writer at a time.
 */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/kthread.h>
#include <linux/ktime.h>
#include <trace/events/irq.h>
#include <trace/events/sched.h>

#include "collect/collector.h"
#include "collect/irqs.h"
#include "collect/probes.h"

/* Sixty handlers on one CPU fill half of it. */
#define IRQ_TABLE_BYTES SZ_128K

/* IRQTF_RUNTHREAD, which is private to the kernel: the thread has a run still to begin. */
#define THREAD_IS_DUE 0

DEFINE_PER_CPU(struct irq_state, kprof_irq_state);

/* What every handler thread runs. It is static in the kernel, so learn it from the first. */
static void *irq_thread_function __read_mostly;

const char softirq_names[NR_SOFTIRQS][KPROF_COMM_SIZE] = {
	[HI_SOFTIRQ] = "HI",	       [TIMER_SOFTIRQ] = "TIMER", [NET_TX_SOFTIRQ] = "NET_TX",
	[NET_RX_SOFTIRQ] = "NET_RX",   [BLOCK_SOFTIRQ] = "BLOCK", [IRQ_POLL_SOFTIRQ] = "IRQ_POLL",
	[TASKLET_SOFTIRQ] = "TASKLET", [SCHED_SOFTIRQ] = "SCHED", [HRTIMER_SOFTIRQ] = "HRTIMER",
	[RCU_SOFTIRQ] = "RCU",
};

/* NULL if the table is full. */
static struct durations *find_value(struct bank *bank, enum kprof_irq_type type, unsigned int irq,
				    unsigned long handler, const char *name)
{
	return durations_find(bank, COLLECT_IRQS, type, irq, handler, name && *name ? name : "?");
}

/* Every device interrupt comes this way, so try the line's last entry before hashing. */
static __always_inline struct durations *find_hard_value(struct irq_state *state, struct bank *bank,
							 unsigned int irq,
							 const struct irqaction *action)
{
	struct durations **recent = &state->recent[irq % ARRAY_SIZE(state->recent)];
	unsigned long handler = function_address(action->handler);

	if (likely(*recent)) {
		const struct timed_key *key = durations_key(*recent);

		if (likely(key->irq == irq && key->function == handler &&
			   key->name == (unsigned long)action->name))
			return *recent;
	}
	*recent = find_value(bank, KPROF_IRQ_HARD, irq, handler, action->name);
	return *recent;
}

static __always_inline void count_runs(struct bank *bank, struct durations *value,
				       unsigned int runs, u64 ns)
{
	if (likely(value))
		durations_count(value, runs, ns);
	else
		bank->tally.irqs_dropped += runs;
}

static __always_inline void count_run(struct bank *bank, struct durations *value, u64 ns)
{
	if (likely(value))
		value->totals.total_ns += ns;
	count_runs(bank, value, 1, ns);
}

/* The innermost handler has had the CPU until now. Returns all of its own time so far. */
static __always_inline u64 settle(struct irq_state *state, u64 now)
{
	u64 from = state->resumed_ns;

	state->resumed_ns = now;
	state->hard_ns += now - from;
	if (sample_is_due(now))
		sample_charge(KPROF_CONTEXT_HARDIRQ, function_address(state->inner.action->handler),
			      from, now);
	return state->inner.own_ns + now - from;
}

static noinline bool push_frame(struct irq_state *state)
{
	if (state->nr_outer == ARRAY_SIZE(state->outer))
		return false;
	state->inner.own_ns = settle(state, ktime_get_ns());
	state->outer[state->nr_outer++] = state->inner;
	return true;
}

/* Handlers are called with interrupts off. */
static void handler_entry(void *data, int irq, struct irqaction *action)
{
	struct irq_state *state = this_cpu_ptr(&kprof_irq_state);

	if (unlikely(!this_bank() || in_nmi()))
		return;
	if (unlikely(state->inner.action) && !push_frame(state))
		return;
	state->inner.action = action;
	state->inner.own_ns = 0;
	state->inner.irq = irq;
	state->wanted_thread = 0;
	__this_cpu_write(kprof_sampler.irq[KPROF_CONTEXT_HARDIRQ], irq + 1);
	state->resumed_ns = ktime_get_ns();
}

static noinline void pop_frame(struct irq_state *state)
{
	state->inner = state->outer[--state->nr_outer];
	__this_cpu_write(kprof_sampler.irq[KPROF_CONTEXT_HARDIRQ], state->inner.irq + 1);
}

/* The runs that have ended share the time equally. exact: the last is known to end now. */
static void count_thread_runs(struct irq_state *state, struct thread_run *run,
			      const struct irqaction *action, u64 now, bool finished, bool exact)
{
	struct bank *bank = this_bank();
	struct durations *value = find_value(bank, KPROF_IRQ_THREAD, action->irq,
					     function_address(action->thread_fn), action->name);
	unsigned int runs = atomic_xchg(&run->queued, 0) + finished;
	u64 new_ns = 0, each_ns;

	if (run == &state->thread) {
		new_ns = time_since(thread_clock(state, now), state->thread_since);
		state->thread_since += new_ns;
		run->ns += new_ns;
	}
	if (value)
		value->totals.total_ns += new_ns;
	if (!runs)
		return;
	each_ns = div_u64(run->ns, runs);
	run->ns = 0;
	if (value && (runs > 1 || !exact || run->guessed))
		value->totals.estimated += runs;
	run->guessed = !exact;
	count_runs(bank, value, runs, each_ns);
}

/* The flow handlers of edge-triggered lines ignore IRQF_ONESHOT. */
static bool is_masked_while_thread_runs(const struct irqaction *action)
{
	struct irq_data *line = action->flags & IRQF_ONESHOT ? irq_get_irq_data(action->irq) : NULL;

	return line && irqd_is_level_type(line);
}

/*
 * A thread that is woken in mid-run goes round again with no switch, and no tracepoint marks the
 * turn. So the run is cut here. That is right for a line that is masked until then.
 */
static noinline void thread_woken(struct irq_state *state, const struct irqaction *action)
{
	struct irq_state *home;
	struct thread_run *run;

	if (!action->thread)
		return;
	if (compat_task_state(action->thread) & TASK_NORMAL &&
	    !test_bit(THREAD_IS_DUE, &action->thread_flags)) {
		state->wanted_thread = action->thread->pid;
		state->wanted_by_irq = action->irq;
	}
	if (!READ_ONCE(irq_thread_function)) {
		WRITE_ONCE(irq_thread_function, kthread_func(action->thread));
		sample_request_flush(this_bank());
	}
	home = per_cpu_ptr(&kprof_irq_state, task_cpu(action->thread));
	run = READ_ONCE(home->thread.task) == action->thread ? &home->thread : &home->paused;
	if (READ_ONCE(run->task) != action->thread ||
	    test_bit(THREAD_IS_DUE, &action->thread_flags))
		return;
	atomic_inc(&run->queued);
	if (home == state)
		count_thread_runs(state, run, action, state->resumed_ns, false,
				  is_masked_while_thread_runs(action));
}

/* The run served kprof's own tick, so it is not counted, and no sample is charged to it. */
static noinline void drop_handler(struct irq_state *state)
{
	u64 now = ktime_get_ns();

	state->hard_ns += now - state->resumed_ns;
	state->resumed_ns = now;
	state->inner.action = NULL;
	if (state->nr_outer)
		pop_frame(state);
}

static __always_inline void end_handler(int irq, const struct irqaction *action, int result)
{
	struct irq_state *state = this_cpu_ptr(&kprof_irq_state);
	struct bank *bank;
	u64 ns;

	if (unlikely(state->inner.action != action))
		return;
	if (unlikely(!__this_cpu_read(kprof_sampler.irq[KPROF_CONTEXT_HARDIRQ]))) {
		drop_handler(state);
		return;
	}
	ns = settle(state, ktime_get_ns());
	if (unlikely(result == IRQ_WAKE_THREAD))
		thread_woken(state, action);
	bank = this_bank();
	count_run(bank, find_hard_value(state, bank, irq, action), ns);
	state->inner.action = NULL;
	__this_cpu_write(kprof_sampler.irq[KPROF_CONTEXT_HARDIRQ], 0);
	if (unlikely(state->nr_outer))
		pop_frame(state);
}

/* A faulty handler may have turned interrupts on. Leave them so, for the kernel to report. */
static noinline void end_faulty_handler(int irq, const struct irqaction *action, int result)
{
	local_irq_disable();
	end_handler(irq, action, result);
	local_irq_enable();
}

static void handler_exit(void *data, int irq, struct irqaction *action, int result)
{
	if (likely(irqs_disabled()))
		end_handler(irq, action, result);
	else
		end_faulty_handler(irq, action, result);
}

static u64 soft_clock(const struct irq_state *state)
{
	return ktime_get_ns() - state->hard_ns;
}

/*
 * The softirq loop turns interrupts on before its first handler, so ticks that were held off on the
 * way in land there. Outside a handler, samples go to the softirq that is next, or else the last.
 */
static __always_inline void expect_softirq(u32 pending)
{
	if (pending)
		__this_cpu_write(kprof_sampler.irq[KPROF_CONTEXT_SOFTIRQ], __ffs(pending) + 1);
}

/* Softirqs are raised with interrupts off. */
static void softirq_raised(void *data, unsigned int number)
{
	if (!__this_cpu_read(kprof_irq_state.soft_task))
		expect_softirq(local_softirq_pending() | 1U << number);
}

static void softirq_entry(void *data, unsigned int number)
{
	struct irq_state *state;
	unsigned long flags;

	local_irq_save(flags);
	state = this_cpu_ptr(&kprof_irq_state);
	if (this_bank()) {
		/* Newer real-time kernels can start one softirq while another is preempted. */
		if (state->soft_task)
			this_bank()->tally.irqs_dropped++;
		state->soft_task = current;
		state->soft_own_ns = 0;
		state->soft_since = soft_clock(state);
		__this_cpu_write(kprof_sampler.irq[KPROF_CONTEXT_SOFTIRQ], number + 1);
	}
	local_irq_restore(flags);
}

/* Returns how long it has run since it last got the CPU. */
static u64 pause_softirq(struct irq_state *state)
{
	u64 ns = soft_clock(state) - state->soft_since;

	state->soft_own_ns += ns;
	state->soft_ns += ns;
	return ns;
}

static void softirq_exit(void *data, unsigned int number)
{
	struct irq_state *state;
	unsigned long flags;

	local_irq_save(flags);
	state = this_cpu_ptr(&kprof_irq_state);
	if (state->soft_task == current) {
		struct durations **value = &state->softirqs[number];
		struct bank *bank = this_bank();

		pause_softirq(state);
		state->soft_task = NULL;
		expect_softirq(local_softirq_pending());
		if (unlikely(!*value))
			*value = find_value(bank, KPROF_IRQ_SOFT, number, 0, softirq_names[number]);
		count_run(bank, *value, state->soft_own_ns);
	}
	local_irq_restore(flags);
}

/* NULL for any other task. The action is freed once its thread is exiting. */
static const struct irqaction *action_of(struct task_struct *task)
{
	if ((task->flags & (PF_KTHREAD | PF_EXITING)) != PF_KTHREAD ||
	    memcmp(task->comm, "irq/", 4))
		return NULL;
	return kthread_func(task) == READ_ONCE(irq_thread_function) ? kthread_data(task) : NULL;
}

static void move_run(struct thread_run *to, struct thread_run *from)
{
	to->ns = from->ns;
	to->guessed = from->guessed;
	atomic_set(&to->queued, atomic_xchg(&from->queued, 0));
	WRITE_ONCE(to->task, from->task);
	WRITE_ONCE(from->task, NULL);
}

/* A thread waits for its next interrupt interruptibly. Any other switch is in mid-run. */
static void thread_leaves(struct irq_state *state, struct task_struct *task,
			  unsigned int task_state)
{
	const struct irqaction *action = action_of(task);
	bool finished = task_state == TASK_INTERRUPTIBLE;

	if (action)
		count_thread_runs(state, &state->thread, action, ktime_get_ns(), finished,
				  finished);
	if (action && !finished)
		move_run(&state->paused, &state->thread);
	WRITE_ONCE(state->thread.task, NULL);
	__this_cpu_write(kprof_sampler.irq[KPROF_CONTEXT_KERNEL], 0);
}

static void thread_arrives(struct irq_state *state, struct task_struct *task, unsigned int irq)
{
	move_run(&state->thread, task == state->paused.task ? &state->paused :
							      &(struct thread_run){ .task = task });
	state->thread_since = soft_clock(state) - state->soft_ns;
	__this_cpu_write(kprof_sampler.irq[KPROF_CONTEXT_KERNEL], irq + 1);
}

/* The scheduler calls this with interrupts off. Only PREEMPT_RT switches inside a softirq. */
static void task_switch(SWITCH_PARAMETERS)
{
	struct irq_state *state = this_cpu_ptr(&kprof_irq_state);
	const struct irqaction *action;

	if (prev == state->thread.task)
		thread_leaves(state, prev, SWITCH_PREV_STATE);
	if (prev == state->soft_task)
		state->soft_since += pause_softirq(state);

	action = action_of(next);
	if (action && this_bank())
		thread_arrives(state, next, action->irq);
	if (next == state->soft_task)
		state->soft_since = soft_clock(state);
}

/* Exits first, so that no entry is seen without its exit. */
static struct probe probes[] = {
	PROBE(irq_handler_exit, handler_exit), PROBE(irq_handler_entry, handler_entry),
	PROBE(softirq_exit, softirq_exit),     PROBE(softirq_entry, softirq_entry),
	PROBE(softirq_raise, softirq_raised),
};

static struct probe switch_probe = PROBE(sched_switch, task_switch);

/* Until a handler thread has been woken, context switches cost nothing. */
static void follow_threads(void)
{
	if (switch_probe.tracepoint ||
	    !(IS_ENABLED(CONFIG_PREEMPT_RT) || READ_ONCE(irq_thread_function)))
		return;
	if (probes_attach(&switch_probe, 1))
		pr_notice_once("out of memory: handler threads are not timed yet\n");
}

static bool irqs_are_on(const struct collect_setup *setup)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS);
}

static struct part_layout irqs_layout(const struct collect_setup *setup)
{
	return (struct part_layout){ IRQ_TABLE_BYTES, sizeof(struct durations) };
}

static int irqs_start(struct collect_setup *setup)
{
	int err = probes_attach(probes, ARRAY_SIZE(probes));

	if (!err)
		follow_threads();
	return err;
}

static void irqs_stop(void)
{
	probes_detach(&switch_probe, 1);
	probes_detach(probes, ARRAY_SIZE(probes));
}

static void irqs_before_swap(bool afresh)
{
	struct irq_state *state = this_cpu_ptr(&kprof_irq_state);
	struct sampler *sampler = this_cpu_ptr(&kprof_sampler);

	memset(state->recent, 0, sizeof(state->recent));
	memset(state->softirqs, 0, sizeof(state->softirqs));
	if (!afresh)
		return;
	memset(state, 0, offsetof(struct irq_state, hard_ns));
	memset(sampler->irq, 0, sizeof(sampler->irq));
}

static void irqs_flush(struct store *store, unsigned int cpu, struct bank *bank)
{
	bank->tally.irqs_dropped += durations_flush(store, COLLECT_IRQS, cpu, bank);
}

static void irqs_output(struct output *out, struct histogram_entry *entry)
{
	durations_output(out, KPROF_RECORD_IRQ, entry);
}

const struct collector irqs_collector = {
	.is_on = irqs_are_on,
	.run_flag = KPROF_RUN_IRQS,
	.layout = irqs_layout,
	.start = irqs_start,
	.stop = irqs_stop,
	.before_swap = irqs_before_swap,
	.flush = irqs_flush,
	.after_flush = follow_threads,
	.output = irqs_output,
};
