// SPDX-License-Identifier: GPL-2.0
/* Counts who asks for each IPI: the handler or callback that the CPU is in, or else its process. */
#include <linux/smp.h>
#include <trace/events/ipi.h>
#ifdef HAVE_CSD_EVENTS
#include <trace/events/csd.h>
#endif

#include "arch/vectors.h"
#include "collect/ipis.h"
#include "collect/probes.h"
#include "collect/serving.h"
#include "table/names.h"

#define SENDER_TABLE_BYTES SZ_32K

/* As in struct kprof_sender_record. In a bank it has addresses, and no CPU. */
union sender_key {
	struct {
		u32 cpu, type;
		u64 callback, serving;
		char name[KPROF_COMM_SIZE]; /* in a bank, it may have more after its NUL */
	};
	u64 words[5];
};

static __always_inline void name_sender(union sender_key *key, const struct serving *state)
{
	const struct irq_state *irqs = this_cpu_ptr(&kprof_irq_state);
	enum kprof_context context = hardirq_count()	  ? KPROF_CONTEXT_HARDIRQ :
				     in_serving_softirq() ? KPROF_CONTEXT_SOFTIRQ :
							    KPROF_CONTEXT_KERNEL;
	const struct work_frame *frame = serving_frame(state, context);
	unsigned int softirq = __this_cpu_read(kprof_sampler.irq[KPROF_CONTEXT_SOFTIRQ]);

	if (frame && frame->function)
		key->serving = frame->function;
	else if (context == KPROF_CONTEXT_KERNEL)
		memcpy(key->name, leader_of(current)->comm, sizeof(key->name));
	else if (irqs->inner.action)
		key->serving = function_address(irqs->inner.action->handler);
	else if (context == KPROF_CONTEXT_SOFTIRQ && softirq)
		memcpy(key->name, softirq_names[softirq - 1], sizeof(key->name));
	else
		memcpy(key->name, "[interrupt]", sizeof("[interrupt]"));
}

static __maybe_unused noinline u64 *find_count(struct serving *state, struct bank *bank,
					       enum kprof_work type, unsigned long callback)
{
	struct histogram *table = &bank->parts[COLLECT_SENDERS].table;
	union sender_key key = { { .type = type, .callback = callback } };

	name_sender(&key, state);
	state->recent.sender = histogram_get(table, key.words, ARRAY_SIZE(key.words));
	if (histogram_half_full(table))
		sample_request_flush(bank);
	return state->recent.sender ?: &bank->tally.work_dropped;
}

/* A storm of IPIs mostly comes from one process, which is serving nothing. */
static __always_inline bool is_last_sender(const struct serving *state, enum kprof_work type,
					   unsigned long callback)
{
	const union sender_key *last;

	if (!state->recent.sender || !in_task() || state->top->type || state->thread.frame.type)
		return false;
	last = (const union sender_key *)state->recent.sender - 1;
	return last->type == type && last->callback == callback && !last->serving &&
	       same_name(last->name, leader_of(current)->comm);
}

/* An NMI could find the table half written, so what one sends is left out. */
static __always_inline void count_sent(enum kprof_work type, void *function, unsigned int count)
{
	unsigned long flags, callback = function ? function_address(function) : 0;
	struct bank *bank;

	local_irq_save(flags);
	bank = this_bank();
	if (likely(bank)) {
		struct serving *state = this_cpu_ptr(kprof_serving);

		if (likely(is_last_sender(state, type, callback)))
			*state->recent.sender += count;
		else if (count && !in_nmi())
			*find_count(state, bank, type, callback) += count;
	}
	local_irq_restore(flags);
}

#if defined(HAVE_CSD_EVENTS)
static void call_queued(void *data, const unsigned int cpu, unsigned long site,
			smp_call_func_t function, call_single_data_t *csd)
{
	count_sent((csd->node.u_flags & CSD_FLAG_TYPE_MASK) == CSD_TYPE_IRQ_WORK ?
			   KPROF_WORK_IRQ_WORK :
			   KPROF_WORK_IPI,
		   function, 1);
}

static noinline void reschedule_sent(void)
{
	count_sent(KPROF_WORK_RESCHEDULE, NULL, 1);
}

/* One with a callback is for the calls above, or for an irq_work on this CPU. */
static void ipi_sent(void *data, const unsigned int cpu, unsigned long site, void *callback)
{
	if (!callback)
		reschedule_sent();
}
#elif defined(ARCH_HAS_IPI_REASONS)
static void ipi_raised(void *data, const struct cpumask *targets, const char *reason)
{
	count_sent(ipi_kind(reason), NULL, cpumask_weight(targets));
}
#endif

static struct probe probes[] = {
#if defined(HAVE_CSD_EVENTS)
	PROBE(csd_queue_cpu, call_queued),
	PROBE(ipi_send_cpu, ipi_sent),
#elif defined(ARCH_HAS_IPI_REASONS)
	PROBE(ipi_raise, ipi_raised),
#endif
};

static struct part_layout senders_layout(const struct collect_setup *setup)
{
	return (struct part_layout){ SENDER_TABLE_BYTES, sizeof(u64) };
}

static int senders_start(struct collect_setup *setup)
{
	return probes_offer(probes, ARRAY_SIZE(probes), &setup->run_flags, KPROF_RUN_NO_SENDERS);
}

static void senders_stop(void)
{
	probes_detach(probes, ARRAY_SIZE(probes));
}

/* NULL if there is no room. */
static u64 *stored_count(struct store *store, unsigned int cpu, const union sender_key *from)
{
	union sender_key key = { {
		.cpu = cpu,
		.type = from->type,
		.callback = from->callback ? location_number(store, from->callback) : 0,
		.serving = from->serving ? location_number(store, from->serving) : 0,
	} };

	if (!key.callback != !from->callback || !key.serving != !from->serving)
		return NULL;
	strscpy_pad(key.name, from->name, sizeof(key.name));
	return store_get(store, STORE_COLLECTED + COLLECT_SENDERS, &key, sizeof(key), sizeof(u64));
}

static void senders_flush(struct store *store, unsigned int cpu, struct bank *bank)
{
	struct histogram_entry *entry;

	histogram_for_each(&bank->parts[COLLECT_SENDERS].table, entry)
		*(stored_count(store, cpu, (void *)entry->key) ?: &bank->tally.work_dropped) +=
			*(u64 *)histogram_value(entry);
}

static void senders_output(struct output *out, struct histogram_entry *entry)
{
	const union sender_key *key = (void *)entry->key;
	struct kprof_sender_record record = {
		.cpu = key->cpu,
		.type = key->type,
		.callback = key->callback,
		.serving = key->serving,
		.count = *(u64 *)histogram_value(entry),
	};

	memcpy(record.name, key->name, sizeof(record.name));
	output_record(out, KPROF_RECORD_SENDER, &record, sizeof(record), NULL, 0);
}

const struct collector senders_collector = {
	.config_flag = KPROF_CONFIG_WORK,
	.layout = senders_layout,
	.start = senders_start,
	.stop = senders_stop,
	.flush = senders_flush,
	.output = senders_output,
};
