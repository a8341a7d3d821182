/* SPDX-License-Identifier: GPL-2.0 */
/* IPIs, and the callbacks that they run. An IPI's own time leaves out the callbacks that are named. */
#ifndef KPROF_COLLECT_IPIS_H
#define KPROF_COLLECT_IPIS_H

#include <linux/types.h>
#include <linux/kprof.h>

/* Process context. Adds to the flags what this kernel does not tell. Stop it after a failure too. */
int ipis_start(u32 *run_flags);
void ipis_stop(void);

/* From the reason that the ipi_raise, ipi_entry and ipi_exit tracepoints give. */
enum kprof_work ipi_kind(const char *reason);

#endif
