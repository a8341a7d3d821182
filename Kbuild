# SPDX-License-Identifier: GPL-2.0

obj-m := kprof.o
kprof-arch := $(if $(CONFIG_X86),x86,$(if $(CONFIG_ARM64),arm64,generic))
kprof-parts := core/load core/device core/control core/run core/hotplug core/flush core/snapshot \
	source/timer collect/collector collect/irqs collect/durations collect/waits collect/threads \
	collect/wait_store collect/throttle collect/timeline collect/latency collect/copies \
	collect/moves collect/syscalls table/lengths symbols/locks sample/sample sample/task table/histogram \
	table/memory table/bank table/output table/store table/names table/ids table/totals \
	unwind/unwind sample/copy sample/rings symbols/kernel symbols/modules \
	arch/$(kprof-arch)/unmask arch/$(kprof-arch)/unwind
kprof-parts += $(if $(CONFIG_X86),$(if $(CONFIG_UNWINDER_ORC),arch/x86/orc),arch/generic/stacktrace)
kprof-parts += $(if $(CONFIG_PERF_EVENTS),source/pmu) $(if $(CONFIG_CGROUPS),sample/cgroup)
ifdef CONFIG_TRACEPOINTS
kprof-parts += $(addprefix collect/,probes work serving callbacks workers ipis senders wakers \
	locks lock_probes contention spinners sleepers)
endif
ifeq ($(CONFIG_X86_LOCAL_APIC)$(CONFIG_SMP)$(CONFIG_TRACEPOINTS),yyy)
kprof-parts += source/nmi
ccflags-y += -DHAVE_NMI_SOURCE
endif
kprof-y := $(kprof-parts:%=module/%.o)

ccflags-y += -I$(src)/include/uapi -I$(src)/module -D'pr_fmt(fmt)="kprof: " fmt'

include $(src)/module/compat.mk
