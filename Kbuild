# SPDX-License-Identifier: GPL-2.0

obj-m := kprof.o
kprof-y := $(addprefix module/,main.o device.o control.o run.o bank.o snapshot.o store.o names.o \
	modules.o irqs.o sample.o tasks.o stacks.o waits.o wait_stacks.o slots.o histogram.o \
	memory.o source/timer.o source/unmask.o)
kprof-$(if $(CONFIG_X86),$(CONFIG_UNWINDER_ORC)) += module/orc.o
kprof-$(CONFIG_TRACEPOINTS) += module/probes.o
kprof-$(CONFIG_PERF_EVENTS) += module/source/pmu.o
ifeq ($(CONFIG_X86_LOCAL_APIC)$(CONFIG_SMP)$(CONFIG_TRACEPOINTS),yyy)
kprof-y += module/source/nmi.o
ccflags-y += -DHAVE_NMI_SOURCE
endif

ccflags-y += -I$(src)/include/uapi -I$(src)/module -D'pr_fmt(fmt)="kprof: " fmt'

include $(src)/module/compat.mk
