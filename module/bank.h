/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of a bank. For process context, while no CPU has it. */
#ifndef KPROF_BANK_H
#define KPROF_BANK_H

#include "sample.h"

/*
 * flags are the configuration's. The namespace is NULL unless the bank is a recording's.
 * The caller destroys *slot, which may be NULL, after a failure too.
 */
int bank_create(struct bank **slot, unsigned int cpu, size_t table_bytes, u32 flags,
		struct pid_namespace *namespace);
void bank_destroy(struct bank *bank);

void bank_clear(struct bank *bank);

#endif
