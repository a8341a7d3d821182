# SPDX-License-Identifier: GPL-2.0

obj-m := kprof.o
kprof-y := $(addprefix module/,main.o device.o control.o run.o snapshot.o store.o names.o \
	modules.o sample.o histogram.o source/timer.o)

ccflags-y := -I$(src)/include/uapi -I$(src)/module -D'pr_fmt(fmt)="kprof: " fmt'

include $(src)/module/compat.mk
