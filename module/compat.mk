# SPDX-License-Identifier: GPL-2.0
# Sets the HAVE_ macros of compat.h.
# Stable trees backport interface changes, so ask the headers, not the version number.
kprof-has = $(shell grep -qsw '$(1)' $(srctree)/include/$(2) && echo -DHAVE_$(3))
kprof-probes := \
	$(call kprof-has,hrtimer_setup,linux/hrtimer.h,HRTIMER_SETUP) \
	$(call kprof-has,MOD_INIT_TEXT,linux/module.h,MODULE_MEMORY) \
	$(call kprof-has,HK_TYPE_TICK,linux/sched/isolation.h,HK_TYPE) \
	$(call kprof-has,__state,linux/sched.h,TASK_STATE) \
	$(call kprof-has,unsigned int prev_state,trace/events/sched.h,SWITCH_STATE) \
	$(call kprof-has,IRQ_COUNT_NMI,../arch/x86/include/asm/hardirq.h,IRQ_COUNTS)
ccflags-y += $(kprof-probes)
