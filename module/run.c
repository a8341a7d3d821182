// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a run. CPUs are started and stopped by IPI, so a real-time task that
 * never yields cannot hold that up. The hotplug callbacks take no lock: the hotplug
 * lock orders them against starts, stops and folds.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/ktime.h>

#include "run.h"

static const struct source *const sources[KPROF_NR_SOURCES] = {
	[KPROF_SOURCE_TIMER] = &timer_source,
#ifdef CONFIG_PERF_EVENTS
	[KPROF_SOURCE_PMU] = &pmu_source,
#endif
#ifdef HAVE_NMI_SOURCE
	[KPROF_SOURCE_NMI] = &nmi_source,
#endif
};

static const char *const source_needs[KPROF_NR_SOURCES] = {
	[KPROF_SOURCE_PMU] = "a kernel with perf events",
	[KPROF_SOURCE_NMI] = "an x86 SMP kernel with tracepoints",
};

/* Changed under both the control lock and the hotplug lock. */
static struct run *running;
static struct cpumask started_cpus;
static int hotplug_state;
static u64 hotplugs = 1; /* under the hotplug lock */

static int check_config(const struct kprof_config *config, bool recording)
{
	u32 flags = KPROF_CONFIG_SENDER |
		    (recording ? KPROF_CONFIG_STACKS | KPROF_CONFIG_WALL : KPROF_CONFIG_START);
	unsigned int cpu;
	bool any = false;

	if (config->flags & ~flags || config->source >= KPROF_NR_SOURCES ||
	    config->event >= KPROF_NR_EVENTS)
		return -EINVAL;
	if (config->event_period &&
	    (config->event_period < KPROF_MIN_EVENT_PERIOD || config->event_period > U32_MAX))
		return -ERANGE;
	if (config->flags & KPROF_CONFIG_SENDER &&
	    (config->nmi_sender >= nr_cpu_ids || !cpu_possible(config->nmi_sender)))
		return -ENXIO;
	if (!config->hz || config->hz > KPROF_MAX_HZ)
		return -ERANGE;
	for_each_possible_cpu(cpu)
		any |= config_has_cpu(config, cpu);
	return any ? 0 : -ENXIO;
}

static bool has_waits(const struct run *run)
{
	return run->setup.config.flags & KPROF_CONFIG_WALL;
}

static void init_setup(struct source_setup *setup, const struct kprof_config *config)
{
	setup->config = *config;
	setup->config.size = sizeof(*config);
	setup->config.flags &= ~KPROF_CONFIG_START;
	setup->hz = config->hz;
	if (config->source == KPROF_SOURCE_PMU)
		return;
	setup->low_res = hrtimer_resolution > 1;
	if (setup->low_res)
		setup->hz = min_t(u32, setup->hz, HZ);
	setup->period_ns = NSEC_PER_SEC / setup->hz;
}

static size_t store_cap(const struct run *run, unsigned int cpus)
{
	return run->limits.store_bytes ?: store_default_cap(cpus);
}

struct run *run_create(const struct kprof_config *config, const struct run_limits *limits,
		       bool recording)
{
	int err = check_config(config, recording);
	struct run *run;

	if (err)
		return ERR_PTR(err);
	run = memory_alloc(struct_size(run, cpus, nr_cpu_ids), __GFP_ZERO, NUMA_NO_NODE);
	if (!run)
		return ERR_PTR(-ENOMEM);
	init_setup(&run->setup, config);
	run->source = sources[config->source];
	run->limits = *limits;
	run->hotplugs = 1;
	if (recording)
		run->namespace = get_pid_ns(task_active_pid_ns(current));

	err = store_init(&run->store, store_cap(run, 1));
	if (err) {
		run_destroy(run);
		return ERR_PTR(err);
	}
	run_clear(run);
	return run;
}

void run_destroy(struct run *run)
{
	unsigned int cpu;

	run_stop(run);
	for_each_possible_cpu(cpu) {
		bank_destroy(run->cpus[cpu].banks[0]);
		bank_destroy(run->cpus[cpu].banks[1]);
	}
	store_deinit(&run->store);
	if (run->namespace)
		put_pid_ns(run->namespace);
	kvfree(run);
}

static void set_first_or_no_bank(void *bank)
{
	irqs_reset_cpu();
	sample_set_bank(bank);
}

static struct bank_setup bank_setup_of(const struct run *run)
{
	return (struct bank_setup){ run->limits.table_bytes, run->setup.config.flags,
				    run->namespace };
}

static bool lacks_banks(const struct run *run, unsigned int cpu)
{
	return config_has_cpu(&run->setup.config, cpu) && !run->cpus[cpu].banks[0];
}

static int add_banks(struct run *run, unsigned int cpu)
{
	const struct bank_setup setup = bank_setup_of(run);
	struct bank *first, *second;

	if (!lacks_banks(run, cpu))
		return 0;
	first = 2 * bank_bytes(&setup) <= memory_allowance() ? bank_create(&setup, cpu) : NULL;
	second = first ? bank_create(&setup, cpu) : NULL;
	if (!second) {
		bank_destroy(first);
		return -ENOMEM;
	}
	run->cpus[cpu].banks[0] = first;
	run->cpus[cpu].banks[1] = second;
	run->cpus[cpu].flags &= ~KPROF_CPU_NO_MEMORY;
	return 0;
}

/* One that came online while memory was short must not keep the others from starting again. */
static bool is_optional(const struct run *run, unsigned int cpu)
{
	return run->cpus[cpu].flags & KPROF_CPU_NO_MEMORY;
}

/* Refuses before it allocates anything, so that a start cannot squeeze other programs. */
static int check_memory(struct run *run)
{
	const struct bank_setup setup = bank_setup_of(run);
	u64 allowance = memory_allowance(), bytes = 0;
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		bytes += lacks_banks(run, cpu) && !is_optional(run, cpu) ? 2 * bank_bytes(&setup) :
									   0;
	cpus_read_unlock();
	if (has_waits(run))
		bytes += waits_bytes(run->limits.max_threads, setup.flags & KPROF_CONFIG_STACKS);
	if (bytes <= allowance)
		return 0;
	scnprintf(
		run->setup.refusal, sizeof(run->setup.refusal),
		"its tables need %llu MiB, over half of the %llu MiB of memory that is available; sample fewer CPUs, or load the module with a smaller table_kb%s",
		(bytes + SZ_1M - 1) / SZ_1M, 2 * allowance / SZ_1M,
		has_waits(run) ? " or max_threads" : "");
	return -ENOMEM;
}

/* A CPU with no banks is not sampled, but may still serve its source. */
static int start_cpu(struct run *run, unsigned int cpu)
{
	struct sampler *sampler = per_cpu_ptr(&kprof_sampler, cpu);
	struct bank *bank = run->cpus[cpu].banks[run->live];

	cpumask_set_cpu(cpu, &started_cpus);
	sampler->source = run->setup.config.source;
	sampler->flags = 0;
	if (bank)
		smp_call_function_single(cpu, set_first_or_no_bank, bank, true);
	return run->source->cpu_start(&run->setup, cpu);
}

static void stop_cpu(struct run *run, unsigned int cpu)
{
	if (!cpumask_test_and_clear_cpu(cpu, &started_cpus))
		return;
	run->source->cpu_stop(&run->setup, cpu);
	if (cpu_is_sampled(cpu))
		smp_call_function_single(cpu, set_first_or_no_bank, NULL, true);
}

/* Brings what the audit says of a CPU's source up to date. Under the hotplug lock. */
static void poll_cpu(struct run *run, unsigned int cpu)
{
	const struct sampler *sampler = per_cpu_ptr(&kprof_sampler, cpu);
	struct run_cpu *totals = &run->cpus[cpu];

	if (!sampler->bank)
		return;
	if (run->source->poll)
		run->source->poll(&run->setup, cpu);
	totals->source = sampler->source;
	totals->flags = (totals->flags & (KPROF_CPU_DEAD | KPROF_CPU_NO_MEMORY)) | sampler->flags |
			(compat_cpu_isolated(cpu) ? KPROF_CPU_ISOLATED : 0);
}

static int cpu_came(unsigned int cpu)
{
	hotplugs++;
	if (!running)
		return 0;
	if (add_banks(running, cpu)) {
		running->cpus[cpu].flags |= KPROF_CPU_NO_MEMORY;
		pr_notice("CPU %u is not sampled: memory is short\n", cpu);
	}
	if (start_cpu(running, cpu))
		pr_notice("CPU %u is not sampled: %s\n", cpu, running->setup.refusal);
	return 0;
}

static int cpu_goes(unsigned int cpu)
{
	if (running) {
		poll_cpu(running, cpu);
		stop_cpu(running, cpu);
	}
	return 0;
}

int run_init(void)
{
	hotplug_state =
		cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "kprof:online", cpu_came, cpu_goes);
	return min(hotplug_state, 0);
}

void run_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}

bool run_is_running(const struct run *run)
{
	return run == running;
}

/* If one CPU cannot start, none stays started, and what the others took is thrown away. */
static int start_cpus(struct run *run)
{
	unsigned int cpu;
	int err = 0;

	/* A CPU that is online but not active has yet to pass the hotplug callback. */
	for_each_cpu(cpu, cpu_active_mask)
		if (!err && add_banks(run, cpu) && !is_optional(run, cpu))
			err = -ENOMEM;
	for_each_cpu(cpu, cpu_active_mask)
		err = err ?: start_cpu(run, cpu);
	if (!err)
		return 0;
	for_each_online_cpu(cpu) {
		struct bank *bank = run->cpus[cpu].banks[run->live];

		stop_cpu(run, cpu);
		if (bank)
			bank_clear(bank);
	}
	return err;
}

static int attach_waits(struct run *run)
{
	const struct waits_setup waits = {
		.max_tasks = run->limits.max_threads,
		.namespace = run->namespace,
		.stacks = run->setup.config.flags & KPROF_CONFIG_STACKS,
		.period_ns = run->setup.period_ns,
	};
	unsigned int cpu;

	if (!IS_ENABLED(CONFIG_TRACEPOINTS)) {
		strscpy(run->setup.refusal,
			"waits need a kernel with tracepoints; record without them",
			sizeof(run->setup.refusal));
		return -EOPNOTSUPP;
	}
	for_each_possible_cpu(cpu)
		if (!config_has_cpu(&run->setup.config, cpu) || !waits.period_ns)
			return -EINVAL;
	return waits_start(&waits);
}

static int attach(struct run *run)
{
	int err = irqs_attach();

	if (err)
		return err;
	err = run->source->prepare ? run->source->prepare(&run->setup) : 0;
	if (err)
		goto detach_irqs;
	err = has_waits(run) ? attach_waits(run) : 0;
	if (!err)
		return 0;

	if (run->source->finish)
		run->source->finish();
detach_irqs:
	irqs_detach();
	return err;
}

static void detach(struct run *run)
{
	if (has_waits(run))
		waits_stop();
	if (run->source->finish)
		run->source->finish();
	irqs_detach();
}

int run_start(struct run *run)
{
	int err;

	if (run_is_running(run))
		return 0;
	run->setup.refusal[0] = '\0';
	if (!run->source)
		return source_refuse(&run->setup, -EOPNOTSUPP, "that source needs %s",
				     source_needs[run->setup.config.source]);
	err = check_memory(run) ?: attach(run);
	if (err)
		return err;

	cpus_read_lock();
	err = start_cpus(run);
	if (!err)
		running = run;
	cpus_read_unlock();
	if (err)
		detach(run);
	run->folded_ns = ktime_get_ns();
	return err;
}

static bool cpu_is_sampling(int cpu, void *unused)
{
	return cpu_is_sampled(cpu);
}

static void take_live_bank(void *data)
{
	struct run *run = data;

	sample_set_bank(run->cpus[smp_processor_id()].banks[run->live]);
}

/*
 * Each CPU swaps its own bank, in an IPI. No writer can be under way on that CPU
 * then, but for an NMI, which ends first. That is far quicker than a grace period,
 * which matters because every module load waits for it.
 */
static void swap_banks(struct run *run)
{
	unsigned int cpu, count = 0;
	u64 now;

	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		struct run_cpu *totals = &run->cpus[cpu];

		poll_cpu(run, cpu);
		totals->sampling = cpu_is_sampled(cpu);
		totals->left_out = totals->flags & KPROF_CPU_NO_MEMORY;
		totals->full = totals->banks[run->live];
		count += !!totals->full;
	}
	run->hotplugs = hotplugs;
	run->live ^= 1;
	on_each_cpu_cond(cpu_is_sampling, take_live_bank, run, true);
	now = ktime_get_ns();
	cpus_read_unlock();

	store_raise_cap(&run->store, store_cap(run, count));
	run->duration_ns += now - run->folded_ns;
	run->folded_ns = now;
}

static void fold_tally(struct tally *to, const struct tally *from)
{
	int i;

	to->active_ns += from->active_ns;
	to->taken += from->taken;
	for (i = 0; i < KPROF_NR_DROPS; i++)
		to->dropped[i] += from->dropped[i];
	for (i = 0; i < KPROF_NR_MISSES; i++)
		to->missed[i] += from->missed[i];
	to->paused += from->paused;
	to->stall_squares += from->stall_squares;
	to->steal_ns += from->steal_ns;
	to->events += from->events;
	to->irqs_untraced += from->irqs_untraced;
	to->irqs_dropped += from->irqs_dropped;
}

static void fold_wait(void *context, struct recorded_key *key, const struct wait_value *value)
{
	struct run *run = context;

	if (!store_add_wait(&run->store, key, value))
		run->waits_dropped += value->common.count ?: 1;
}

static void settle_waits(struct run *run)
{
	store_begin_fold(&run->store);
	if (has_waits(run))
		run->threads_dropped += waits_settle(fold_wait, run);
}

static void fold_bank(struct run *run, unsigned int cpu, struct bank *bank)
{
	struct run_cpu *totals = &run->cpus[cpu];
	struct histogram_entry *entry;
	const struct moment *moment;

	histogram_for_each(&bank->samples, entry) {
		const struct sample_value *value = histogram_value(entry);

		if (store_add_sample(&run->store, cpu, entry, run->namespace))
			totals->recorded += value->count;
		else
			totals->folded.dropped[KPROF_DROP_STORE_FULL] += value->count;
		cond_resched();
	}
	histogram_for_each(&bank->irqs, entry) {
		const struct irq_value *value = histogram_value(entry);

		if (!store_add_irq(&run->store, cpu, entry))
			totals->folded.irqs_dropped += value->totals.count;
	}
	if (has_waits(run)) {
		histogram_for_each(&bank->waits, entry) {
			fold_wait(run, (struct recorded_key *)entry->key, histogram_value(entry));
			cond_resched();
		}
	}
	for (moment = bank->moment; moment != bank->moments; moment--)
		store_add_moment(&run->store, cpu, moment);
	run->waits_dropped += bank->tally.waits_dropped;
	fold_tally(&totals->folded, &bank->tally);
	bank_clear(bank);
}

static void fold(struct run *run)
{
	unsigned int cpu;

	swap_banks(run);
	store_begin_fold(&run->store);
	for_each_possible_cpu(cpu)
		if (run->cpus[cpu].full)
			fold_bank(run, cpu, run->cpus[cpu].full);
}

void run_fold(struct run *run)
{
	if (!run_is_running(run))
		return;
	fold(run);
	irqs_follow_threads();
}

void run_catch_up(struct run *run)
{
	if (run_is_running(run))
		settle_waits(run);
	run_fold(run);
}

void run_stop(struct run *run)
{
	unsigned int cpu;

	if (!run_is_running(run))
		return;

	/* A wait that ends once the banks are gone loses its key, so leave none that is long. */
	settle_waits(run);
	cpus_read_lock();
	run->setup.stopping = true;
	for_each_online_cpu(cpu)
		cpu_goes(cpu);
	run->setup.stopping = false;
	running = NULL;
	cpus_read_unlock();
	settle_waits(run);
	fold(run);
	detach(run);
}

void run_clear(struct run *run)
{
	unsigned int cpu;

	store_clear(&run->store, run->namespace);
	for_each_possible_cpu(cpu) {
		memset(&run->cpus[cpu].folded, 0, sizeof(struct tally));
		run->cpus[cpu].recorded = 0;
	}
	get_random_bytes(run->id, sizeof(run->id));
	run->unix_ns = ktime_get_real_ns();
	run->duration_ns = 0;
	run->threads_dropped = 0;
	run->waits_dropped = 0;
}
