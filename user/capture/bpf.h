/* SPDX-License-Identifier: GPL-2.0 */
/* The BPF programs that are loaded now. */
#ifndef KPROF_CAPTURE_BPF_H
#define KPROF_CAPTURE_BPF_H

#include "capture/events.h"

/* Describes each compiled function as if it had been added at that time. */
void bpf_scan_programs(uint64_t time, event_handler *handler, void *context);

#endif
