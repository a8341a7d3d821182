// SPDX-License-Identifier: GPL-2.0
/*
 * CPUs are started and stopped by IPI, so a real-time task that never yields cannot hold that up.
 * The hotplug callbacks take no lock: the hotplug lock orders them against starts, stops and swaps.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/smp.h>

#include "core/hotplug.h"
#include "table/memory.h"

/* Changed under both kprof_lock and the hotplug lock. */
static struct run *running;

/* Under the hotplug lock. */
static struct cpumask started_cpus;
static u64 hotplugs = 1;

static int hotplug_state;

struct handover {
	struct run *run;
	bool stop;
	bool text_changes;
};

static void hand_over_bank(void *data)
{
	const struct handover *handover = data;
	struct run *run = handover->run;
	struct bank *next = handover->stop ? NULL : run->cpus[smp_processor_id()].banks[run->live];

	call_collectors(run->collectors, before_swap, handover->stop || !this_bank());
	call_collectors(run->collectors, carry_over, handover->text_changes ? NULL : next);
	sample_set_bank(next);
}

static bool lacks_banks(const struct run *run, unsigned int cpu)
{
	return config_has_cpu(&run->setup.config, cpu) && !run->cpus[cpu].banks[0];
}

static int add_banks(struct run *run, unsigned int cpu)
{
	struct bank *first, *second;

	if (!lacks_banks(run, cpu))
		return 0;
	first = 2 * bank_bytes(&run->layout) <= memory_allowance() ?
			bank_create(&run->layout, cpu) :
			NULL;
	second = first ? bank_create(&run->layout, cpu) : NULL;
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

u64 cpus_bytes(const struct run *run)
{
	unsigned int cpu, count = 0;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		count += lacks_banks(run, cpu) && !is_optional(run, cpu);
	cpus_read_unlock();
	return 2ULL * count * bank_bytes(&run->layout);
}

/* A CPU with no banks is not sampled, but may still serve its source. */
static int start_cpu(struct run *run, unsigned int cpu)
{
	struct sampler *sampler = per_cpu_ptr(&kprof_sampler, cpu);
	struct bank *bank = run->cpus[cpu].banks[run->live];

	cpumask_set_cpu(cpu, &started_cpus);
	sampler->source = run->setup.config.source;
	sampler->flags = 0;
	if (bank) {
		/* Modules may have come and gone while the run was stopped. */
		run->cpus[cpu].banks[0]->stale_caches = run->cpus[cpu].banks[1]->stale_caches =
			true;
		bank_refresh(bank);
		smp_call_function_single(cpu, hand_over_bank, &(struct handover){ run }, true);
	}
	return run->source->cpu_start(&run->setup, cpu);
}

static void stop_cpu(struct run *run, unsigned int cpu)
{
	if (!cpumask_test_and_clear_cpu(cpu, &started_cpus))
		return;
	run->source->cpu_stop(&run->setup, cpu);
	if (cpu_is_sampled(cpu))
		smp_call_function_single(cpu, hand_over_bank, &(struct handover){ run, true },
					 true);
}

/* Brings what the audit says of a CPU's source up to date. */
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

int hotplug_init(void)
{
	hotplug_state =
		cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "kprof:online", cpu_came, cpu_goes);
	return min(hotplug_state, 0);
}

void hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}

bool run_is_running(const struct run *run)
{
	assert_locked();
	return run == running;
}

/* What the others took before one failed is thrown away. */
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

int cpus_start(struct run *run)
{
	int err;

	assert_locked();
	cpus_read_lock();
	err = start_cpus(run);
	if (!err)
		running = run;
	cpus_read_unlock();
	return err;
}

void cpus_stop(struct run *run)
{
	unsigned int cpu;

	assert_locked();
	cpus_read_lock();
	run->setup.stopping = true;
	for_each_online_cpu(cpu)
		cpu_goes(cpu);
	run->setup.stopping = false;
	running = NULL;
	cpus_read_unlock();
}

static bool has_bank(int cpu, void *unused)
{
	return cpu_is_sampled(cpu);
}

/*
 * Each CPU swaps its own bank, in an IPI. No writer can be under way on that CPU then, but for an
 * NMI, which ends first. That is far quicker than a grace period, and every module load waits for it.
 */
unsigned int cpus_swap_banks(struct run *run, bool text_changes)
{
	unsigned int cpu, count = 0;

	assert_locked();
	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		struct run_cpu *state = &run->cpus[cpu];

		poll_cpu(run, cpu);
		state->sampling = cpu_is_sampled(cpu);
		state->left_out = state->flags & KPROF_CPU_NO_MEMORY;
		state->full = state->banks[run->live];
		if (!state->full)
			continue;
		count++;
		state->banks[0]->stale_caches |= text_changes;
		state->banks[1]->stale_caches |= text_changes;
		bank_refresh(state->banks[!run->live]);
	}
	run->hotplugs = hotplugs;
	run->live ^= 1;
	on_each_cpu_cond(has_bank, hand_over_bank, &(struct handover){ run, false, text_changes },
			 true);
	cpus_read_unlock();
	return count;
}
