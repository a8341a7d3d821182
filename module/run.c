// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a run. CPUs are started and stopped by IPI, so a real-time task that
 * never yields cannot hold that up. The hotplug callbacks take no lock: the hotplug
 * lock orders them against starts, stops and folds.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "run.h"

#define RUN_GFP (GFP_KERNEL | __GFP_NOWARN)

static const struct source *const sources[KPROF_NR_SOURCES] = {
	[KPROF_SOURCE_TIMER] = &timer_source,
};

/* Changed under both the control lock and the hotplug lock. */
static struct run *running;
static int hotplug_state;

int run_find_source(const char *name)
{
	int i;

	for (i = 0; i < KPROF_NR_SOURCES; i++)
		if (!strcmp(sources[i]->name, name))
			return i;
	return -EINVAL;
}

static int check_config(const struct kprof_config *config)
{
	unsigned int cpu;
	bool any = false;

	if (config->flags || config->source >= KPROF_NR_SOURCES)
		return -EINVAL;
	if (!config->hz || config->hz > KPROF_MAX_HZ)
		return -ERANGE;
	for_each_possible_cpu(cpu)
		any |= config_has_cpu(config, cpu);
	return any ? 0 : -ENXIO;
}

/* Old kernels cannot allocate on the node of a CPU that has never been online. */
static int node_of(unsigned int cpu)
{
	return node_online(cpu_to_node(cpu)) ? cpu_to_node(cpu) : NUMA_NO_NODE;
}

static int init_table(struct histogram *table, unsigned int cpu, size_t bytes, size_t value_bytes)
{
	void *memory = vmalloc_node(bytes, node_of(cpu));

	if (!memory)
		return -ENOMEM;
	histogram_init(table, memory, bytes, WORDS(value_bytes));
	return 0;
}

static int create_bank(struct bank **slot, unsigned int cpu, const struct run_limits *limits)
{
	struct bank *bank = kzalloc_node(L1_CACHE_ALIGN(sizeof(*bank)), RUN_GFP, node_of(cpu));

	*slot = bank;
	if (!bank)
		return -ENOMEM;
	return init_table(&bank->samples, cpu, limits->table_bytes, sizeof(struct sample_value));
}

static void destroy_bank(struct bank *bank)
{
	if (bank)
		vfree(bank->samples.words);
	kfree(bank);
}

struct run *run_create(const struct kprof_config *config, const struct run_limits *limits)
{
	int err = check_config(config);
	unsigned int cpu, i;
	struct run *run;

	if (err)
		return ERR_PTR(err);
	run = kvzalloc(struct_size(run, cpus, nr_cpu_ids), RUN_GFP);
	if (!run)
		return ERR_PTR(-ENOMEM);
	run->config = *config;
	run->source = sources[config->source];

	/* Offline CPUs too, since a hotplug callback must not fail. */
	err = store_init(&run->store, limits->store_bytes);
	for_each_possible_cpu(cpu)
		for (i = 0; i < 2 && !err && config_has_cpu(config, cpu); i++)
			err = create_bank(&run->cpus[cpu].banks[i], cpu, limits);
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
		destroy_bank(run->cpus[cpu].banks[0]);
		destroy_bank(run->cpus[cpu].banks[1]);
	}
	store_deinit(&run->store);
	kvfree(run);
}

static void set_bank(void *bank)
{
	sample_set_bank(bank);
}

static int cpu_came(unsigned int cpu)
{
	if (running) {
		smp_call_function_single(cpu, set_bank, running->cpus[cpu].banks[running->live],
					 true);
		running->source->cpu_start(&running->config, cpu);
	}
	return 0;
}

static int cpu_goes(unsigned int cpu)
{
	if (running) {
		running->source->cpu_stop(&running->config, cpu);
		smp_call_function_single(cpu, set_bank, NULL, true);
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

int run_start(struct run *run)
{
	unsigned int cpu;

	if (run_is_running(run))
		return 0;
	cpus_read_lock();
	running = run;
	for_each_online_cpu(cpu)
		cpu_came(cpu);
	cpus_read_unlock();
	run->folded_ns = ktime_get_ns();
	return 0;
}

static bool cpu_is_sampling(int cpu, void *unused)
{
	return per_cpu(kprof_sampler, cpu).bank;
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
	unsigned int cpu;
	u64 now;

	cpus_read_lock();
	run->live ^= 1;
	on_each_cpu_cond(cpu_is_sampling, take_live_bank, run, true);
	now = ktime_get_ns();
	for_each_possible_cpu(cpu)
		run->cpus[cpu].sampling = cpu_is_sampling(cpu, NULL);
	cpus_read_unlock();

	run->duration_ns += now - run->folded_ns;
	run->folded_ns = now;
}

static void fold_tally(struct tally *to, struct tally *from)
{
	int i;

	to->active_ns += from->active_ns;
	to->taken += from->taken;
	for (i = 0; i < KPROF_NR_DROPS; i++)
		to->dropped[i] += from->dropped[i];
	for (i = 0; i < KPROF_NR_MISSES; i++)
		to->missed[i] += from->missed[i];
	memset(from, 0, sizeof(*from));
}

static void fold_bank(struct run *run, unsigned int cpu, struct bank *bank)
{
	struct run_cpu *totals = &run->cpus[cpu];
	struct histogram_entry *entry;

	histogram_for_each(&bank->samples, entry) {
		const struct sample_value *value = histogram_value(entry);

		if (store_add_sample(&run->store, cpu, entry))
			totals->recorded += value->count;
		else
			totals->folded.dropped[KPROF_DROP_STORE_FULL] += value->count;
		cond_resched();
	}
	if (bank->samples.entries)
		histogram_clear(&bank->samples);
	fold_tally(&totals->folded, &bank->tally);
	bank->fold_requested = false;
}

static void fold(struct run *run)
{
	unsigned int cpu;

	swap_banks(run);
	store_begin_fold(&run->store);
	for_each_possible_cpu(cpu)
		if (config_has_cpu(&run->config, cpu))
			fold_bank(run, cpu, run->cpus[cpu].banks[!run->live]);
}

void run_fold(struct run *run)
{
	if (run_is_running(run))
		fold(run);
}

void run_stop(struct run *run)
{
	unsigned int cpu;

	if (!run_is_running(run))
		return;
	cpus_read_lock();
	for_each_online_cpu(cpu)
		cpu_goes(cpu);
	running = NULL;
	cpus_read_unlock();
	fold(run);
}

void run_clear(struct run *run)
{
	unsigned int cpu;

	store_clear(&run->store);
	for_each_possible_cpu(cpu) {
		memset(&run->cpus[cpu].folded, 0, sizeof(struct tally));
		run->cpus[cpu].recorded = 0;
	}
	get_random_bytes(run->id, sizeof(run->id));
	run->unix_ns = ktime_get_real_ns();
	run->duration_ns = 0;
}
