// SPDX-License-Identifier: GPL-2.0
/*
 * Counts long stretches by site and magnitude, and keeps the stack of the worst.
 *
 * A hypervisor that stops a CPU in a handler or with interrupts off makes one that looks just the
 * same. But then another CPU's tick is as late with no cause, or the kernel counts stolen time. That
 * may show only afterwards, so each CPU holds its last long stretch back, for others to strike out.
 */
#include <linux/kernel_stat.h>
#include <linux/ktime.h>

#include "collect/collector.h"
#include "collect/latency.h"
#include "sample/sample.h"
#include "table/ids.h"
#include "table/names.h"

/* A shorter pause may fall between two ticks. */
#define HELD_BACK_NS NSEC_PER_MSEC

/* The scheduler's tick reads it, and the next sample then sees that. */
#define STEAL_CLOCK_LAG_NS (2 * TICK_NSEC + 4 * NSEC_PER_MSEC)

/* With no other CPU to tell, a longer stretch is more likely a pause than code. */
#define LONGEST_UNWITNESSED_NS (100 * NSEC_PER_MSEC)

struct latency_key {
	u64 site; /* an address; in the store a location number, or for a wake-up a key's */
	u32 irq;
	u16 cpu; /* only in the store */
	u8 type, magnitude;
};

struct latency_value {
	struct latencies all;
	u64 worst[]; /* with stacks, a struct task_site; its depths are 0 if there is none */
};

#define WORST_WORDS TASK_SITE_WORDS(2 * WAIT_DEPTH)

struct stored_value {
	struct latencies all;
	u64 key;
	u64 began_ns; /* the store's */
};

/* Any CPU reads these, and may see two halves of different ones. That only misjudges one stretch. */
struct watch {
	struct delay pause; /* the last that this CPU noticed */
	struct delay held; /* of 0 ns if there is none; any CPU may set struck */
	bool struck;

	struct latency_key key; /* of the one that is held */
	bool carried; /* it has come from the bank before */
};

static DEFINE_PER_CPU(struct watch, kprof_watch);
static bool is_recording __read_mostly;
static bool takes_stacks;

/* This entry of a bank has the stack of the stretch that is held back. */
static const struct latency_key held_key = { .type = KPROF_NR_LATENCY_TYPES };

static bool explains(const struct delay *pause, const struct delay *stretch)
{
	u64 from = max(READ_ONCE(pause->from), READ_ONCE(stretch->from));
	u64 to = min(READ_ONCE(pause->to), READ_ONCE(stretch->to));
	u64 ns = READ_ONCE(stretch->ns);

	return ns && to > from && to - from >= ns - ns / 4 && READ_ONCE(pause->ns) >= ns / 2;
}

bool latency_was_paused(u64 from, u64 to)
{
	return explains(this_cpu_ptr(&kprof_watch.pause), &(struct delay){ from, to, to - from });
}

static struct latency_value *value_of(struct bank *bank, const struct latency_key *key)
{
	struct histogram *table = &bank->parts[COLLECT_LATENCY].table;
	struct latency_value *value = histogram_get(table, (const u64 *)key, WORDS(sizeof(*key)));

	if (histogram_half_full(table))
		sample_request_flush(bank);
	return value;
}

/* Returns the value if this is its worst. */
static struct latency_value *count(struct bank *bank, const struct latency_key *key,
				   const struct delay *delay)
{
	struct latency_value *value = value_of(bank, key);

	if (!value)
		bank->tally.latencies_dropped++;
	else if (latencies_add(&value->all, &(struct latencies){ 1, delay->ns, delay->ns,
								 delay->to - delay->ns }))
		return value;
	return NULL;
}

static bool has_witness(void)
{
	unsigned int cpu;

	/* The timer watches the steal clock, where there is one. */
	if (kcpustat_this_cpu->cpustat[CPUTIME_STEAL] &&
	    __this_cpu_read(kprof_sampler.due_ns) != U64_MAX)
		return true;
	for_each_online_cpu(cpu)
		if (cpu != smp_processor_id() &&
		    READ_ONCE(per_cpu(kprof_sampler, cpu).due_ns) != U64_MAX)
			return true;
	return false;
}

static void release_held(struct bank *bank)
{
	struct watch *watch = this_cpu_ptr(&kprof_watch);
	struct latency_value *value, *held;

	if (watch->held.ns && !READ_ONCE(watch->struck)) {
		value = count(bank, &watch->key, &watch->held);
		held = value && takes_stacks ? value_of(bank, &held_key) : NULL;
		if (held)
			memcpy(value->worst, held->worst, WORST_WORDS * sizeof(u64));
	}
	WRITE_ONCE(watch->held.ns, 0);
}

/* Returns where its stack goes, or NULL. */
static struct latency_value *hold(struct bank *bank, struct latency_key *key,
				  const struct delay *delay)
{
	struct watch *watch = this_cpu_ptr(&kprof_watch);
	unsigned int cpu;

	release_held(bank);
	if (delay->ns > LONGEST_UNWITNESSED_NS && !has_witness())
		key->type = KPROF_LATENCY_PAUSE;
	watch->key = *key;
	watch->carried = false;
	WRITE_ONCE(watch->struck, false);
	WRITE_ONCE(watch->held.from, delay->from);
	WRITE_ONCE(watch->held.to, delay->to);
	WRITE_ONCE(watch->held.ns, delay->ns);
	smp_mb(); /* pairs with that in note_pause() */
	for_each_online_cpu(cpu)
		if (explains(&per_cpu(kprof_watch, cpu).pause, delay))
			WRITE_ONCE(watch->struck, true);
	return takes_stacks ? value_of(bank, &held_key) : NULL;
}

/* The site takes the place of an unlock function's frames, or goes above its caller's. */
static void take_stack(struct bank *bank, struct task_site *worst, const struct stack_top *top,
		       unsigned long site)
{
	const struct stack_limits limits = { WAIT_DEPTH - 1, WAIT_DEPTH, bank->limits.user_way };
	struct stack_shape shape = unwind(bank->scratch + 1, top, limits, NULL);
	u64 *frames = bank->scratch + 1;

	if (top->regs && site != frames[0] && shape.kernel_depth > 1 && site == frames[1] + 1) {
		frames++;
		shape.kernel_depth--;
	} else if (top->regs ? site != frames[0] && !compat_in_lock_functions(frames[0]) : site) {
		frames[0] -= !!top->regs; /* a return address now */
		frames--;
		shape.kernel_depth++;
	}
	if (site)
		frames[0] = site;
	identify_task(&worst->task, current, bank->namespace);
	worst->site.head = (union key_head){ .context = KPROF_CONTEXT_KERNEL };
	site_set_shape(&worst->site, shape);
	memcpy(worst->site.frames, frames, head_depth(worst->site.head) * sizeof(u64));
	sample_copy_stack(&worst->site, top->regs);
}

static u8 magnitude_of(u64 ns)
{
	return (fls64(ns) - 1) / 2;
}

static void note(struct latency_key key, struct delay delay, const struct stack_top *top)
{
	struct bank *bank = this_bank();
	struct latency_value *value;

	lockdep_assert_irqs_disabled();
	key.magnitude = magnitude_of(delay.ns);
	value = delay.ns < HELD_BACK_NS ? count(bank, &key, &delay) : hold(bank, &key, &delay);
	if (value && takes_stacks)
		take_stack(bank, (struct task_site *)value->worst, top, key.site);
}

noinline notrace void latency_count_run(enum kprof_latency type, unsigned int irq,
					unsigned long function, u64 ns)
{
	const struct stack_top top = { .task = current, .frame = __builtin_frame_address(0) };
	u64 now = ktime_get_mono_fast_ns();

	note((struct latency_key){ function, irq, .type = type },
	     (struct delay){ now - ns, now, ns }, &top);
	barrier(); /* against a tail call, which would give up the frame */
}

static void note_pause(struct delay pause)
{
	struct delay *last = this_cpu_ptr(&kprof_watch.pause);
	unsigned int cpu;

	/* The same pause may show as a late tick and then as stolen time. */
	if (!explains(&pause, &(struct delay){ last->to - last->ns, last->to, last->ns }))
		count(this_bank(),
		      &(struct latency_key){ .type = KPROF_LATENCY_PAUSE,
					     .magnitude = magnitude_of(pause.ns) },
		      &pause);
	if (pause.ns < HELD_BACK_NS / 2)
		return;
	WRITE_ONCE(last->from, pause.from);
	WRITE_ONCE(last->to, pause.to);
	WRITE_ONCE(last->ns, pause.ns);
	smp_mb(); /* pairs with that in hold() */
	for_each_online_cpu(cpu)
		if (explains(&pause, &per_cpu(kprof_watch, cpu).held))
			WRITE_ONCE(per_cpu(kprof_watch, cpu).struck, true);
}

/* A delay_hook. */
static void note_delay(struct pt_regs *regs, struct delay delay)
{
	if (regs)
		note((struct latency_key){ sample_masker(regs), .type = KPROF_LATENCY_IRQS_OFF },
		     delay, &(struct stack_top){ current, regs });
	else
		note_pause(delay);
}

static bool latency_is_on(const struct collect_setup *setup)
{
	return true;
}

static bool wants_stacks(const struct collect_setup *setup)
{
	return setup->config_flags & KPROF_CONFIG_STACKS && setup->config_flags & KPROF_CONFIG_IDS;
}

/* Either way, about a hundred sites and magnitudes fill half of it. */
static struct part_layout latency_layout(const struct collect_setup *setup)
{
	if (!wants_stacks(setup))
		return (struct part_layout){ SZ_16K, sizeof(struct latency_value) };
	return (struct part_layout){ 160 * SZ_1K,
				     sizeof(struct latency_value) + WORST_WORDS * sizeof(u64) };
}

static int latency_start(struct collect_setup *setup)
{
	takes_stacks = wants_stacks(setup);
	is_recording = setup->namespace;
	return 0;
}

static void latency_before_swap(bool afresh)
{
	__this_cpu_write(kprof_sampler.on_delay, note_delay);
}

/*
 * A drain that came due in a pause runs at its end, before the steal clock can show it. The
 * load-time run is seldom flushed, and nothing may outlive a reset of it.
 */
static bool awaits_steal_clock(void)
{
	const struct watch *watch = this_cpu_ptr(&kprof_watch);

	return is_recording && watch->held.ns && !watch->carried &&
	       kcpustat_this_cpu->cpustat[CPUTIME_STEAL] &&
	       ktime_get_ns() < watch->held.to + STEAL_CLOCK_LAG_NS;
}

static void latency_carry_over(struct bank *next)
{
	struct latency_value *from, *to;

	if (!this_bank())
		return;
	if (!next || !awaits_steal_clock()) {
		release_held(this_bank());
		return;
	}
	__this_cpu_write(kprof_watch.carried, true);
	from = takes_stacks ? value_of(this_bank(), &held_key) : NULL;
	to = from ? value_of(next, &held_key) : NULL;
	if (to)
		memcpy(to->worst, from->worst, WORST_WORDS * sizeof(u64));
}

/* Returns the stored value if one of these is its worst. It sets *stored if there was room. */
static struct stored_value *store_add(struct store *store, const struct latency_key *key,
				      struct latencies all, bool *stored)
{
	struct stored_value *to =
		store_get(store, STORE_COLLECTED + COLLECT_LATENCY, key, sizeof(*key), sizeof(*to));

	*stored = to;
	if (to)
		to->began_ns = store->began_ns;
	return to && latencies_add(&to->all, &all) ? to : NULL;
}

bool latency_store_wakeups(struct store *store, unsigned int cpu, u32 key,
			   const struct latencies *wakeups)
{
	bool stored;

	store_add(store, &(struct latency_key){ key, 0, cpu, KPROF_LATENCY_WAKEUP }, *wakeups,
		  &stored);
	return stored;
}

static bool store_one(struct store *store, unsigned int cpu, struct latency_key key,
		      const struct latency_value *from)
{
	const struct task_site *worst = (const void *)from->worst;
	struct stored_value *to;
	bool stored;

	key.cpu = cpu;
	if (key.site) {
		key.site = location_number(store, key.site);
		if (!key.site)
			return false;
	}

	/* The value stays where it is, since only other tables grow. */
	to = store_add(store, &key, from->all, &stored);
	if (to && takes_stacks)
		to->key = head_depth(worst->site.head) ? task_site_id(store, worst, "") : 0;
	return stored;
}

static void latency_flush(struct store *store, unsigned int cpu, struct bank *bank)
{
	struct histogram_entry *entry;

	histogram_for_each(&bank->parts[COLLECT_LATENCY].table, entry) {
		const struct latency_value *value = histogram_value(entry);

		if (value->all.count &&
		    !store_one(store, cpu, *(struct latency_key *)entry->key, value))
			bank->tally.latencies_dropped += value->all.count;
	}
}

static void latency_output(struct output *out, struct histogram_entry *entry)
{
	const struct latency_key *key = (void *)entry->key;
	const struct stored_value *value = histogram_value(entry);
	bool wakeup = key->type == KPROF_LATENCY_WAKEUP;
	struct kprof_latency_record record = {
		.cpu = key->cpu,
		.type = key->type,
		.site = wakeup ? 0 : key->site,
		.irq = key->irq,
		.key = wakeup ? key->site : value->key,
		.count = value->all.count,
		.total_ns = value->all.total_ns,
		.max_ns = value->all.max_ns,
		.at_ns = value->all.at_ns - value->began_ns,
		.clock_ns = value->all.at_ns,
	};

	output_record(out, KPROF_RECORD_LATENCY, &record, sizeof(record), NULL, 0);
}

const struct collector latency_collector = {
	.is_on = latency_is_on,
	.run_flag = KPROF_RUN_LATENCY,
	.layout = latency_layout,
	.start = latency_start,
	.before_swap = latency_before_swap,
	.carry_over = latency_carry_over,
	.flush = latency_flush,
	.output = latency_output,
};
