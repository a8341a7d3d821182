// SPDX-License-Identifier: GPL-2.0
/*
 * x86 has tracepoints for each vector, and most others a pair for all IPIs. No tracepoint names an
 * irq_work, and before Linux 6.5 none names an IPI's callback, so kprobes do. All of the probes run
 * with interrupts off. On x86 a kprobe that is a breakpoint enters as an NMI, so the kprobes
 * read the NMI-safe clock.
 */
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/smp.h>
#include <trace/events/ipi.h>
#ifdef HAVE_CSD_EVENTS
#include <trace/events/csd.h>
#endif

#include "arch/vectors.h"
#include "collect/ipis.h"
#include "collect/probes.h"
#include "collect/serving.h"
#include "arch/arch.h"

#define KIND_OBJECT(kind) ((const void *)(unsigned long)(kind))

static struct irq_work trial_work __maybe_unused;

static bool trial_seen __maybe_unused;

/* If not, one that another CPU queued may run unseen after an IPI's last callback. */
static bool times_remote_irq_work __read_mostly;

static noinline void end_open_frame(struct serving *state, u64 now)
{
	end_hard(state, state->top->type, now);
}

static __always_inline bool takes_calls(enum kprof_work kind)
{
	return kind == KPROF_WORK_CALL_FUNCTION || kind == KPROF_WORK_CALL_FUNCTION_SINGLE;
}

static __always_inline void begin_ipi(enum kprof_work kind, unsigned long function)
{
	struct serving *state = this_cpu_ptr(kprof_serving);

	if (unlikely(!this_bank()))
		return;
	begin_hard(state, kind, KIND_OBJECT(kind), function, ktime_get_ns());
	state->expects_calls = takes_calls(kind);
	state->has_later_calls = state->call_ended = false;
}

/* Only a few instructions follow an IPI's last callback, so the clock need not be read again. */
static __always_inline void end_ipi(enum kprof_work kind)
{
	struct serving *state = this_cpu_ptr(kprof_serving);
	u64 now = state->call_ended ? state->resumed_ns : ktime_get_ns();

	state->expects_calls = state->call_ended = false;
	if (state->top->object == OPEN_ENDED) {
		/* Spelled out for the usual cases, so that the type is a constant. */
		enum kprof_work usual = takes_calls(kind) ? KPROF_WORK_IPI : KPROF_WORK_IRQ_WORK;

		if (state->top->type == usual)
			end_hard(state, usual, now);
		else
			end_open_frame(state, now);
	}
	if (likely(state->top->object == KIND_OBJECT(kind)))
		end_hard(state, kind, now);
}

#define VECTOR_FUNCTIONS(name, kind)                      \
	static void name##_begins(void *data, int vector) \
	{                                                 \
		begin_ipi(kind, _RET_IP_ - 1);            \
	}                                                 \
	static void name##_ends(void *data, int vector)   \
	{                                                 \
		end_ipi(kind);                            \
	}
#define VECTOR_PROBES(name, kind) \
	PROBE(name##_exit, name##_ends), PROBE(name##_entry, name##_begins),

ARCH_IPI_VECTORS(VECTOR_FUNCTIONS)

/* Exits first, so that no entry is seen without its exit. */
static struct probe vector_probes[] = { ARCH_IPI_VECTORS(VECTOR_PROBES) };

enum kprof_work ipi_kind(const char *reason)
{
	/* "Rescheduling", "Function call", "IRQ work" and "Timer broadcast", and then "interrupts". */
	switch (*reason) {
	case 'R':
		return KPROF_WORK_RESCHEDULE;
	case 'F':
		return KPROF_WORK_CALL_FUNCTION;
	case 'I':
		return KPROF_WORK_IRQ_WORK_IPI;
	case 'T':
		return KPROF_WORK_TIMER_BROADCAST;
	}
	return KPROF_WORK_OTHER_IPI;
}

static __maybe_unused void any_ipi_begins(void *data, const char *reason)
{
	const struct irqaction *action = __this_cpu_read(kprof_irq_state.inner.action);

	if (!in_nmi())
		begin_ipi(ipi_kind(reason),
			  action ? function_address(action->handler) : _RET_IP_ - 1);
}

static __maybe_unused void any_ipi_ends(void *data, const char *reason)
{
	if (!in_nmi())
		end_ipi(ipi_kind(reason));
}

static struct probe any_ipi_probes[] = {
#ifdef ARCH_HAS_IPI_REASONS
	PROBE(ipi_exit, any_ipi_ends),
	PROBE(ipi_entry, any_ipi_begins),
#endif
};

#ifdef HAVE_CSD_EVENTS
/* With no csd, the CPU is calling the function for itself. An idle CPU may need no IPI to run one. */
static void call_begins(void *data, smp_call_func_t function, call_single_data_t *csd)
{
	struct serving *state = this_cpu_ptr(kprof_serving);
	u64 now;

	if (!csd || unlikely(!this_bank()))
		return;
	now = ktime_get_ns();
	if (unlikely(state->top->object == OPEN_ENDED))
		end_open_frame(state, now);
	begin_hard(state, KPROF_WORK_IPI, csd, function_address(function), now);
}

static void call_ends(void *data, smp_call_func_t function, call_single_data_t *csd)
{
	struct serving *state = this_cpu_ptr(kprof_serving);

	if (csd && likely(state->top->object == csd)) {
		end_hard(state, KPROF_WORK_IPI, ktime_get_ns());
		state->call_ended = times_remote_irq_work;
	}
}
#endif

static struct probe call_probes[] = {
#ifdef HAVE_CSD_EVENTS
	PROBE(csd_function_exit, call_ends),
	PROBE(csd_function_entry, call_begins),
#endif
};

/* Link-time optimisation could inline either function, and leave the kprobe with other callers. */
#if defined(CONFIG_KPROBES) && defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API) && !defined(CONFIG_LTO)
/*
 * work is about to run, or with NULL some that cannot be named. On PREEMPT_RT and in the tick, it
 * also runs outside any IPI. It then has no end that can be seen.
 */
static __always_inline void irq_work_runs(const struct irq_work *work)
{
	struct serving *state;
	u64 now;

	if (unlikely(!hardirq_count() || !this_bank())) {
		if (work == &trial_work)
			WRITE_ONCE(trial_seen, true);
		return;
	}
	state = this_cpu_ptr(kprof_serving);
	state->call_ended = false;
	now = ktime_get_mono_fast_ns();
	if (unlikely(state->top->object == OPEN_ENDED))
		end_open_frame(state, now);
	if (work && (state->top->type == KPROF_WORK_IRQ_WORK_IPI ||
		     (takes_calls(state->top->type) && !state->has_later_calls)))
		begin_hard(state, KPROF_WORK_IRQ_WORK, OPEN_ENDED, function_address(work->func),
			   now);
}

static int one_work_runs(struct kprobe *probe, struct pt_regs *regs)
{
	const struct irq_work *work = (void *)arch_argument(regs, 0);

	if (work)
		irq_work_runs(work);
	return 0;
}

/* For a kernel in which the compiler has put irq_work_single() inline here. */
static int work_list_runs(struct kprobe *probe, struct pt_regs *regs)
{
	const struct llist_head *list = (void *)arch_argument(regs, 0);
	const struct llist_node *first = READ_ONCE(list->first);

	if (first)
		irq_work_runs(first->next ? NULL : compat_irq_work_of(first));
	return 0;
}

static __always_inline unsigned int type_of_call(const struct llist_node *node)
{
	return container_of(node, struct __call_single_node, llist)->u_flags & CSD_FLAG_TYPE_MASK;
}

static __always_inline unsigned long function_of_call(const struct llist_node *node)
{
	return function_address(container_of(node, struct __call_single_data, node.llist)->func);
}

/* The scheduler's call to an idle CPU to balance the load. It only raises a softirq. */
static unsigned long balance_kick __read_mostly;

/* A kprobe goes after the instruction that indirect calls must land on, if there is one. */
#define LANDING_PAD_BYTES 4

static __always_inline bool is_plain_call(const struct llist_node *node)
{
	return type_of_call(node) == CSD_TYPE_SYNC || type_of_call(node) == CSD_TYPE_ASYNC;
}

/* Wake-ups are all done in one call, and last. */
static noinline void look_at_calls(struct serving *state, const struct llist_node *node)
{
	unsigned int wake_ups = 0, others = 0;
	const struct llist_node *other = NULL;

	for (; node; node = node->next) {
		state->has_later_calls |=
			type_of_call(node) == CSD_TYPE_TTWU || type_of_call(node) == CSD_TYPE_ASYNC;
		if (type_of_call(node) == CSD_TYPE_TTWU) {
			wake_ups = 1;
		} else if (!is_plain_call(node) ||
			   balance_kick - function_of_call(node) > LANDING_PAD_BYTES) {
			other = node;
			others++;
		}
	}
	if (wake_ups + others != 1)
		return;
	if (wake_ups)
		begin_hard(state, KPROF_WORK_WAKE_UPS, OPEN_ENDED, state->top->function,
			   ktime_get_mono_fast_ns());
	else if (is_plain_call(other))
		begin_hard(state, KPROF_WORK_IPI, OPEN_ENDED, function_of_call(other),
			   ktime_get_mono_fast_ns());
}

/* Such an IPI starts by reversing its list of calls. A lone call then has the rest of it to itself. */
static int calls_begin(struct kprobe *probe, struct pt_regs *regs)
{
	struct llist_node *first = (void *)arch_argument(regs, 0);
	struct serving *state = raw_cpu_ptr(kprof_serving);

	if (!hardirq_count() || !state->expects_calls)
		return 0;
	state->expects_calls = false;
	if (first && !first->next && is_plain_call(first))
		begin_hard(state, KPROF_WORK_IPI, OPEN_ENDED, function_of_call(first),
			   ktime_get_mono_fast_ns());
	else
		look_at_calls(state, first);
	return 0;
}

static struct kprobe one_work_kprobe, work_list_kprobe, calls_kprobe;

/* A kprobe that has been used keeps its address, so each start makes a new one. */
static bool plant(struct kprobe *probe, const char *function, kprobe_pre_handler_t handler)
{
	*probe = (struct kprobe){ .symbol_name = function, .pre_handler = handler };
	if (register_kprobe(probe))
		probe->pre_handler = NULL;
	return probe->pre_handler;
}

static void lift(struct kprobe *probe)
{
	if (probe->pre_handler)
		unregister_kprobe(probe);
	probe->pre_handler = NULL;
}

static bool plant_for_calls(void)
{
	struct kprobe *probe = &calls_kprobe;

	/* The kick's address is only ever compared. */
	*probe = (struct kprobe){ .symbol_name = "nohz_csd_func", .flags = KPROBE_FLAG_DISABLED };
	if (!balance_kick && !register_kprobe(probe)) {
		balance_kick = (unsigned long)probe->addr;
		unregister_kprobe(probe);
	}
	return plant(probe, "llist_reverse_order", calls_begin);
}

static void do_nothing(struct irq_work *work)
{
}

/* A function that has a symbol may still be inline where it matters, so try it. No CPU has a bank. */
static bool sees_irq_work(void)
{
	unsigned int tries;

	/* Another's may share the list. */
	WRITE_ONCE(trial_seen, false);
	for (tries = 0; tries < 3 && !READ_ONCE(trial_seen); tries++) {
		compat_init_hard_irq_work(&trial_work, do_nothing);
		irq_work_queue(&trial_work);
		irq_work_sync(&trial_work);
	}
	return READ_ONCE(trial_seen);
}

/* Work that another CPU has queued is run from another file, and so never inline. */
static bool plant_for_irq_work(void)
{
	bool planted = plant(&one_work_kprobe, "irq_work_single", one_work_runs);

	if (!sees_irq_work() &&
	    !(plant(&work_list_kprobe, "irq_work_run_list", work_list_runs) && sees_irq_work()))
		return false;
	times_remote_irq_work = planted;
	return true;
}
#else
#define plant_for_irq_work() false
#define plant_for_calls() false
#define lift(probe)
#endif

/* The kprobes come before the IPIs, so that none can be first seen halfway through one. */
int ipis_start(u32 *run_flags)
{
	u32 missing = 0;
	int err = probes_offer(call_probes, ARRAY_SIZE(call_probes), &missing,
			       KPROF_RUN_NO_IPI_CALLBACKS);

	if (err)
		return err;
	if (!IS_ENABLED(CONFIG_SMP))
		missing = 0;
	if (missing && plant_for_calls())
		missing = KPROF_RUN_FEW_IPI_CALLBACKS;
	times_remote_irq_work = false;
	if (!plant_for_irq_work())
		missing |= KPROF_RUN_NO_IRQ_WORK;
	if (ARRAY_SIZE(vector_probes))
		err = probes_offer(vector_probes, ARRAY_SIZE(vector_probes), &missing,
				   KPROF_RUN_NO_IPIS);
	else
		err = probes_offer(any_ipi_probes, ARRAY_SIZE(any_ipi_probes), &missing,
				   KPROF_RUN_NO_IPIS);
	*run_flags |= missing;
	return err;
}

void ipis_stop(void)
{
	lift(&one_work_kprobe);
	lift(&work_list_kprobe);
	lift(&calls_kprobe);
	probes_detach(any_ipi_probes, ARRAY_SIZE(any_ipi_probes));
	probes_detach(vector_probes, ARRAY_SIZE(vector_probes));
	probes_detach(call_probes, ARRAY_SIZE(call_probes));
}
