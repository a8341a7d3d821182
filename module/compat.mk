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
	$(call kprof-has,sched_throttle_work,linux/sched.h,TASK_THROTTLED) \
	$(call kprof-has,tasklet_entry,trace/events/irq.h,TASKLET_EVENTS) \
	$(call kprof-has,csd_function_entry,trace/events/csd.h,CSD_EVENTS) \
	$(call kprof-has,ktime_t .now,trace/events/timer.h,HRTIMER_NOW_POINTER) \
	$(call kprof-has,NAPI_STATE_THREADED,linux/netdevice.h,NAPI_THREAD) \
	$(call kprof-has,rt_mutex_base,linux/rtmutex.h,RT_MUTEX_BASE) \
	$(call kprof-has,contention_begin,trace/events/lock.h,CONTENTION_EVENTS) \
	$(call kprof-has,vm_flags_set,linux/mm.h,VM_FLAGS_SET) \
	$(call kprof-has,get_user_page_vma_remote,linux/mm.h,GUP_WITHOUT_VMAS) \
	$(call kprof-has,FOLL_NOFAULT,linux/mm_types.h,FOLL_NOFAULT_ENUM) \
	$(call kprof-has,system_dfl_wq,linux/workqueue.h,SYSTEM_DFL_WQ) \
	$(call kprof-has,get_kretprobe,linux/kprobes.h,GET_KRETPROBE) \
	$(call kprof-has,abi_syscall,../arch/arm/include/asm/thread_info.h,ABI_SYSCALL) \
	$(call kprof-has,IRQ_COUNT_NMI,../arch/x86/include/asm/hardirq.h,IRQ_COUNTS)
ccflags-y += $(kprof-probes)
