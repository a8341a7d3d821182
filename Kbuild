# SPDX-License-Identifier: GPL-2.0

obj-m := kprof.o
# A file of arch/, from this architecture's folder if it has one.
kprof-arch = arch/$(if $(wildcard $(src)/module/arch/$(SRCARCH)/$(1).c),$(SRCARCH),generic)/$(1)
kprof-parts := core/load core/device core/control core/run core/hotplug core/flush core/snapshot \
	source/timer collect/collector collect/irqs collect/durations collect/waits collect/threads \
	collect/wait_store collect/throttle collect/timeline collect/latency collect/copies \
	collect/moves collect/syscalls table/lengths symbols/locks sample/sample sample/task table/histogram \
	table/memory table/bank table/output table/store table/names table/ids table/totals \
	unwind/unwind sample/copy sample/rings symbols/kernel symbols/modules \
	$(call kprof-arch,unmask) $(call kprof-arch,unwind)
kprof-parts += $(if $(CONFIG_X86),arch/x86/calls $(if $(CONFIG_UNWINDER_ORC),arch/x86/orc),arch/generic/stacktrace)
kprof-parts += $(if $(CONFIG_PPC64)$(CONFIG_S390),arch/generic/backchain) $(if $(CONFIG_RISCV),arch/riscv/frames)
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
