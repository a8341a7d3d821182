// SPDX-License-Identifier: GPL-2.0
/* Counts system calls. The kernel does not, and a probe sends each one by its slow path. */
#include <trace/events/syscalls.h>

#include "collect/collector.h"
#include "collect/probes.h"

#if defined(CONFIG_TRACEPOINTS) && defined(CONFIG_HAVE_SYSCALL_TRACEPOINTS)

static DEFINE_PER_CPU(unsigned long, kprof_syscalls);

/* Since Linux 6.13 it can be preempted, so it keeps away from the bank. */
static void syscall_entered(void *data, struct pt_regs *regs, long number)
{
	this_cpu_inc(kprof_syscalls);
}

static struct probe probe = PROBE(sys_enter, syscall_entered);

static int syscalls_start(struct collect_setup *setup)
{
	return probes_attach(&probe, 1);
}

static void syscalls_stop(void)
{
	probes_detach(&probe, 1);
}

static void syscalls_before_swap(bool afresh)
{
	if (this_bank())
		this_bank()->tally.syscalls += __this_cpu_read(kprof_syscalls);
	__this_cpu_write(kprof_syscalls, 0);
}

const struct collector syscalls_collector = {
	.config_flag = KPROF_CONFIG_SYSCALLS,
	.run_flag = KPROF_RUN_SYSCALLS,
	.start = syscalls_start,
	.stop = syscalls_stop,
	.before_swap = syscalls_before_swap,
};

#else

const struct collector syscalls_collector = {
	.config_flag = KPROF_CONFIG_SYSCALLS,
	.refusal =
		"this kernel has no tracepoint for system calls; build it with CONFIG_FTRACE_SYSCALLS, or record without --syscalls",
};

#endif
