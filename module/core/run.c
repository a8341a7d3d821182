// SPDX-License-Identifier: GPL-2.0
/* Checks a configuration, and starts and stops its source and collectors in order. */
#include <linux/ktime.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "core/flush.h"
#include "core/run.h"
#include "table/memory.h"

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

static int check_config(const struct kprof_config *config, bool recording)
{
	u32 flags = KPROF_CONFIG_SENDER |
		    (recording ? KPROF_CONFIG_STACKS | KPROF_CONFIG_IDS | collector_config_flags() :
				 KPROF_CONFIG_START);
	unsigned int cpu;
	bool any = false;

	if (config->flags & ~flags || config->source >= KPROF_NR_SOURCES ||
	    config->event >= KPROF_NR_EVENTS)
		return -EINVAL;
	if (config->flags & KPROF_CONFIG_LOCKS && !(config->flags & KPROF_CONFIG_IDS))
		return -EINVAL;
	if (config->flags & KPROF_CONFIG_COPIES &&
	    ~config->flags & (KPROF_CONFIG_IDS | KPROF_CONFIG_STACKS))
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

/* A recording logs each sample, where the load-time run counts each address. */
static void init_collectors(struct run *run, const struct run_limits *limits, bool recording)
{
	const struct kprof_config *config = &run->setup.config;
	bool stacks = config->flags & KPROF_CONFIG_KERNEL_STACKS;
	bool user_stacks = config->flags & KPROF_CONFIG_STACKS;
	unsigned int cpu, id;

	run->collect = (struct collect_setup){
		.config_flags = config->flags,
		.namespace = recording ? get_pid_ns(task_active_pid_ns(current)) : NULL,
		.root_cgroup = cgroup_namespace_root(),
		.table_bytes = limits->table_bytes,
		.max_threads = limits->max_threads,
		.period_ns = run->setup.period_ns,
		.all_cpus = true,
	};
	for_each_possible_cpu(cpu)
		run->collect.all_cpus &= config_has_cpu(config, cpu);
	run->collectors = collectors_of(&run->collect);
	run->layout = (struct bank_layout){
		.sample_bytes = limits->table_bytes * (stacks	 ? 8 :
						       recording ? 2 :
								   1),
		.limits = { stacks ? KPROF_MAX_DEPTH : 0, user_stacks ? KPROF_MAX_DEPTH : 0,
			    user_way_of(config->flags) },
		.namespace = run->collect.namespace,
		.root_cgroup = run->collect.root_cgroup,
	};
	for_each_collector(id, run->collectors)
		if (collectors[id]->layout)
			run->layout.parts[id] = collectors[id]->layout(&run->collect);
}

static void begin_counts(struct run *run)
{
	get_random_bytes(run->id, sizeof(run->id));
	run->unix_ns = ktime_get_real_ns();
	run->store.began_ns = run->flushed_ns;
	run->duration_ns = 0;
}

struct run *run_create(const struct kprof_config *config, const struct run_limits *limits,
		       bool recording)
{
	enum store_mode mode = config->flags & KPROF_CONFIG_IDS ? STORE_IDS : STORE_RECORDS;
	int err = check_config(config, recording);
	struct run *run;

	if (err)
		return ERR_PTR(err);
	run = memory_alloc(struct_size(run, cpus, nr_cpu_ids), __GFP_ZERO, NUMA_NO_NODE);
	if (!run)
		return ERR_PTR(-ENOMEM);
	init_setup(&run->setup, config);
	init_collectors(run, limits, recording);
	run->source = sources[config->source];
	run->store_bytes = limits->store_bytes;
	run->hotplugs = 1;
	store_init(&run->store, recording ? mode : STORE_LOAD_TIME,
		   run->store_bytes ?: store_default_cap(1));
	begin_counts(run);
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
	if (run->collect.namespace)
		put_pid_ns(run->collect.namespace);
	kvfree(run);
}

/* Refuses before it allocates anything, so that a start cannot squeeze other programs. */
static int check_memory(struct run *run)
{
	u64 allowance = memory_allowance(), shared = 0, bytes;
	unsigned int id;

	for_each_collector(id, run->collectors)
		if (collectors[id]->shared_bytes)
			shared += collectors[id]->shared_bytes(&run->collect);
	bytes = cpus_bytes(run) + shared;
	if (bytes <= allowance)
		return 0;
	scnprintf(
		run->setup.refusal, sizeof(run->setup.refusal),
		"its tables need %llu MiB, over half of the %llu MiB of memory that is available; sample fewer CPUs, or load the module with a smaller table_kb%s",
		(bytes + SZ_1M - 1) / SZ_1M, 2 * allowance / SZ_1M,
		shared ? " or max_threads" : "");
	return -ENOMEM;
}

static int start_collector(struct run *run, const struct collector *collector)
{
	if (collector->refusal) {
		strscpy(run->setup.refusal, collector->refusal, sizeof(run->setup.refusal));
		return -EOPNOTSUPP;
	}
	return collector->start ? collector->start(&run->collect) : 0;
}

/* started is a mask of collectors. */
static void detach(struct run *run, unsigned long started)
{
	call_collectors(started, stop);
	if (run->source->finish)
		run->source->finish();
}

static int attach(struct run *run)
{
	int err = run->source->prepare ? run->source->prepare(&run->setup) : 0;
	unsigned int id;

	if (err)
		return err;
	for_each_collector(id, run->collectors) {
		err = start_collector(run, collectors[id]);
		if (err) {
			detach(run, run->collectors & (BIT(id) - 1));
			return err;
		}
	}
	return 0;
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
	err = cpus_start(run);
	if (err)
		detach(run, run->collectors);
	run->flushed_ns = ktime_get_ns();
	if (!run->duration_ns)
		run->store.began_ns = run->flushed_ns;
	return err;
}

static void flush_if_running(struct run *run, bool text_changes)
{
	if (!run_is_running(run))
		return;
	flush(run, text_changes);
	call_collectors(run->collectors, after_flush);
}

void run_flush(struct run *run)
{
	flush_if_running(run, false);
}

void run_flush_for_module(struct run *run)
{
	flush_if_running(run, true);
	store_text_changed(&run->store);
}

void run_catch_up(struct run *run)
{
	if (run_is_running(run))
		flush_unfinished(run);
	run_flush(run);
}

void run_stop(struct run *run)
{
	if (!run_is_running(run))
		return;

	/* A wait that ends once the banks are gone loses its key, so leave none that is long. */
	flush_unfinished(run);
	cpus_stop(run);
	flush_unfinished(run);
	flush(run, false);
	detach(run, run->collectors);
}

void run_clear(struct run *run, bool drained)
{
	unsigned int cpu;

	store_clear(&run->store, drained);
	for_each_possible_cpu(cpu)
		run->cpus[cpu].tally = (struct tally){};
	run->tally = (struct tally){};
	begin_counts(run);
	if (run_is_running(run))
		run->unix_ns -= ktime_get_ns() - run->flushed_ns;
}
