// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading: turns the module's parameters into the load-time run. */
#include <linux/cpumask.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/control.h"
#include "core/device.h"

static unsigned int hz = 997;
module_param(hz, uint, 0444);
MODULE_PARM_DESC(hz, "Samples per second on each CPU (default 997)");

static char *source = "timer";
module_param(source, charp, 0444);
MODULE_PARM_DESC(source, "What makes the ticks: timer (default), pmu or nmi");

static int nmi_sender = -1;
module_param(nmi_sender, int, 0444);
MODULE_PARM_DESC(
	nmi_sender,
	"CPU that sends the NMIs; keep it idle (default the highest that is not isolated)");

static char *event = "cycles";
module_param(event, charp, 0444);
MODULE_PARM_DESC(
	event,
	"What the PMU counts: cycles (default), instructions, cache-misses, branch-misses or rHEX");

static unsigned int period;
module_param(period, uint, 0444);
MODULE_PARM_DESC(period, "PMU events to a sample (default: cycles and instructions follow hz)");

static char *cpus = "";
module_param(cpus, charp, 0444);
MODULE_PARM_DESC(cpus, "CPUs to sample, such as 0-3,8 (default all)");

static bool autostart = true;
module_param(autostart, bool, 0444);
MODULE_PARM_DESC(autostart, "Start sampling at once (default 1)");

static unsigned int table_kb = 256;
module_param(table_kb, uint, 0444);
MODULE_PARM_DESC(table_kb, "KiB in each of a CPU's two sample tables (default 256)");

static int store_mb = -1;
module_param(store_mb, int, 0444);
MODULE_PARM_DESC(
	store_mb,
	"Most MiB that a run's flushed samples may take (default 1 a CPU, from 64 to 240)");

static unsigned int max_threads = 16384;
module_param(max_threads, uint, 0444);
MODULE_PARM_DESC(max_threads,
		 "Most threads whose waits a recording follows at once (default 16384)");

static int __init check_range(const char *name, unsigned int value, unsigned int least,
			      unsigned int most)
{
	if (value >= least && value <= most)
		return 0;
	pr_err("%s=%u is out of range; use %u to %u\n", name, value, least, most);
	return -EINVAL;
}

static int __init parse_cpus(struct kprof_config *config)
{
	cpumask_var_t mask;
	unsigned int cpu;
	int err = 0;

	if (!zalloc_cpumask_var(&mask, GFP_KERNEL))
		return -ENOMEM;
	if (!*cpus) {
		cpumask_copy(mask, cpu_possible_mask);
	} else if (cpulist_parse(cpus, mask) || cpumask_empty(mask) ||
		   !cpumask_subset(mask, cpu_possible_mask)) {
		pr_err("cpus=%s is not a list of this machine's CPUs, which are %*pbl\n", cpus,
		       cpumask_pr_args(cpu_possible_mask));
		err = -EINVAL;
	}
	for_each_cpu_and(cpu, mask, cpu_possible_mask)
		if (cpu < KPROF_MAX_CPUS)
			config->cpus[cpu / 8] |= 1U << cpu % 8;
	free_cpumask_var(mask);
	return err;
}

static int __init parse_source(struct kprof_config *config)
{
	static const char *const sources[KPROF_NR_SOURCES] = KPROF_SOURCE_NAMES;
	static const char *const events[KPROF_NR_EVENTS] = KPROF_EVENT_NAMES;
	int number = match_string(sources, ARRAY_SIZE(sources), source);

	if (number < 0) {
		pr_err("source=%s is unknown; use timer, pmu or nmi\n", source);
		return -EINVAL;
	}
	config->source = number;

	number = match_string(events, KPROF_EVENT_RAW, event);
	if (number < 0 && (*event != 'r' || kstrtou64(event + 1, 16, &config->raw_event))) {
		pr_err("event=%s is unknown; use cycles, instructions, cache-misses, branch-misses or rHEX\n",
		       event);
		return -EINVAL;
	}
	config->event = number < 0 ? KPROF_EVENT_RAW : number;
	config->event_period = period;

	if (nmi_sender != -1) {
		config->flags |= KPROF_CONFIG_SENDER;
		config->nmi_sender = nmi_sender;
	}
	return check_range("nmi_sender", config->nmi_sender, 0, nr_cpu_ids - 1) ?:
		       period ? check_range("period", period, KPROF_MIN_EVENT_PERIOD, U32_MAX) :
				0;
}

static int __init parse_parameters(struct kprof_config *config, struct run_limits *limits)
{
	if (parse_source(config) || check_range("hz", hz, 1, KPROF_MAX_HZ) ||
	    check_range("table_kb", table_kb, 1, 65536) ||
	    (store_mb != -1 && check_range("store_mb", store_mb, 1, 256)) ||
	    check_range("max_threads", max_threads, 16, SZ_1M))
		return -EINVAL;

	config->hz = hz;
	limits->table_bytes = (size_t)table_kb * SZ_1K;
	limits->store_bytes = store_mb == -1 ? 0 : (size_t)store_mb * SZ_1M;
	limits->max_threads = max_threads;
	return parse_cpus(config);
}

static int __init kprof_init(void)
{
	static struct kprof_config config __initdata;
	struct run_limits limits;
	int err;

	err = security_locked_down(LOCKDOWN_PERF);
	if (err) {
		pr_err("kernel lockdown forbids profiling; boot without lockdown=confidentiality\n");
		return err;
	}
	err = parse_parameters(&config, &limits) ?: control_init(&config, &limits, autostart);
	if (err)
		return err;
	err = kprof_device_register();
	if (err)
		control_exit();
	return err;
}

static void __exit kprof_exit(void)
{
	kprof_device_unregister();
	control_exit();
}

module_init(kprof_init);
module_exit(kprof_exit);

MODULE_DESCRIPTION("Program-counter profiler behind /dev/kprof");
MODULE_LICENSE("GPL");
