/* SPDX-License-Identifier: GPL-2.0 */
/* The clock of samples and perf events. It is CLOCK_MONOTONIC, outside any time namespace. */
#ifndef KPROF_CAPTURE_KERNEL_CLOCK_H
#define KPROF_CAPTURE_KERNEL_CLOCK_H

#include "base/clock.h"

/* Learns this process's offset from the module. An older module cannot tell, and it stays 0. */
void kernel_clock_sync(int device);

uint64_t kernel_clock_ns(void);

/* What another clock read at that time, if it has not been set since. */
uint64_t kernel_clock_to(clockid_t clock, uint64_t time);

#endif
