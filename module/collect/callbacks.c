// SPDX-License-Identifier: GPL-2.0
/* A callback may free its timer or tasklet, so all that is needed of one is read before it runs. */
#include <linux/netdevice.h>
#include <trace/events/irq.h>
#include <trace/events/napi.h>
#include <trace/events/timer.h>

#include "collect/callbacks.h"
#include "collect/probes.h"
#include "collect/workers.h"

static void timer_begins(void *data, struct timer_list *timer, unsigned long base_clock)
{
	begin_soft(KPROF_WORK_TIMER, timer, timer->function);
}

static void timer_ends(void *data, struct timer_list *timer)
{
	end_soft(KPROF_WORK_TIMER, timer);
}

/* kprof's own tick gets a frame too, so that its time is in no other. */
static void hrtimer_begins(void *data, struct hrtimer *timer, compat_hrtimer_now unused)
{
	void *function = compat_hrtimer_function(timer);

	if (!hardirq_count())
		begin_soft(KPROF_WORK_HRTIMER, timer, function);
	else if (likely(this_bank()))
		begin_hard(this_cpu_ptr(kprof_serving),
			   timer == __this_cpu_read(kprof_sampler.timer) ? KPROF_WORK_NONE :
									   KPROF_WORK_HRTIMER,
			   timer, function_address(function), ktime_get_ns());
}

static void hrtimer_ends(void *data, struct hrtimer *timer)
{
	struct serving *state;

	if (!hardirq_count()) {
		end_soft(KPROF_WORK_HRTIMER, timer);
		return;
	}
	state = this_cpu_ptr(kprof_serving);
	if (unlikely(state->top->object != timer))
		return;
	if (state->top->type)
		end_hard(state, KPROF_WORK_HRTIMER, ktime_get_ns());
	else
		end_hard(state, KPROF_WORK_NONE, ktime_get_ns());
}

/* Exits first, so that no entry is seen without its exit. */
static struct probe timer_probes[] = {
	PROBE(timer_expire_exit, timer_ends),
	PROBE(timer_expire_entry, timer_begins),
	PROBE(hrtimer_expire_exit, hrtimer_ends),
	PROBE(hrtimer_expire_entry, hrtimer_begins),
};

#ifdef HAVE_TASKLET_EVENTS
static void tasklet_begins(void *data, struct tasklet_struct *tasklet, void *function)
{
	begin_soft(KPROF_WORK_TASKLET, tasklet, function);
}

static void tasklet_ends(void *data, struct tasklet_struct *tasklet, void *function)
{
	end_soft(KPROF_WORK_TASKLET, tasklet);
}
#endif

static struct probe tasklet_probes[] = {
#ifdef HAVE_TASKLET_EVENTS
	PROBE(tasklet_exit, tasklet_ends),
	PROBE(tasklet_entry, tasklet_begins),
#endif
};

/* A socket's busy poll and netconsole's have no start that can be seen. */
static noinline void count_other_poll(struct serving *state, struct bank *bank,
				      const struct napi_struct *napi, const char *device)
{
	unsigned long function = function_address(napi->poll);
	struct durations *value;

	if (!hardirq_count() && compat_napi_thread(napi) == current &&
	    workers_end_poll(state, bank, function, device))
		return;
	value = work_value(state, bank, KPROF_WORK_NAPI, function, device);
	if (!value) {
		bank->tally.work_dropped++;
		return;
	}
	value->totals.count++;
	value->totals.estimated++;
}

/* In the softirq, a poll began when the last one ended, or else with the softirq. */
static __always_inline void count_poll(struct bank *bank, const struct napi_struct *napi,
				       int budget)
{
	const struct irq_state *irqs = this_cpu_ptr(&kprof_irq_state);
	const char *device = napi->dev ? napi->dev->name : NULL;
	struct serving *state = this_cpu_ptr(kprof_serving);
	unsigned long function = function_address(napi->poll);
	u64 clock;

	if (unlikely(!budget || irqs->soft_task != current)) {
		count_other_poll(state, bank, napi, device);
		return;
	}
	clock = softirq_clock(irqs, ktime_get_ns());
	count_work(state, bank, KPROF_WORK_NAPI, function, device,
		   time_since(clock, max(state->polled, softirq_began(irqs))), 0);
	state->polled = clock;
	if (unlikely(bank->log.in_poll[KPROF_CONTEXT_SOFTIRQ]))
		serving_name_poll(state, &bank->log, KPROF_CONTEXT_SOFTIRQ, function);
}

static void napi_polled(void *data, struct napi_struct *napi, int work, int budget)
{
	unsigned long flags;

	local_irq_save(flags);
	if (likely(this_bank() && !in_nmi()))
		count_poll(this_bank(), napi, budget);
	local_irq_restore(flags);
}

static struct probe napi_probe = PROBE(napi_poll, napi_polled);

int callbacks_start(u32 *run_flags)
{
	int err = probes_attach(timer_probes, ARRAY_SIZE(timer_probes));

	if (!err && IS_ENABLED(CONFIG_NET))
		err = probes_attach(&napi_probe, 1);
	return err   ?:
		       probes_offer(tasklet_probes, ARRAY_SIZE(tasklet_probes), run_flags,
				    KPROF_RUN_NO_TASKLETS);
}

void callbacks_stop(void)
{
	probes_detach(tasklet_probes, ARRAY_SIZE(tasklet_probes));
	probes_detach(&napi_probe, 1);
	probes_detach(timer_probes, ARRAY_SIZE(timer_probes));
}
