/* SPDX-License-Identifier: GPL-2.0 */
/* Starts and stops a run on each CPU, and follows CPUs that come and go. */
#ifndef KPROF_CORE_HOTPLUG_H
#define KPROF_CORE_HOTPLUG_H

#include "core/state.h"

/* These two bracket all the rest. */
int hotplug_init(void);
void hotplug_exit(void);

/* The memory that cpus_start() would allocate. */
u64 cpus_bytes(const struct run *run);

/* If one CPU cannot start, none stays started. */
int cpus_start(struct run *run);
void cpus_stop(struct run *run);
bool run_is_running(const struct run *run);

/* Gives each CPU its other bank, and leaves the old one in run_cpu.full. Returns how many there are. */
unsigned int cpus_swap_banks(struct run *run, bool text_changes);

#endif
