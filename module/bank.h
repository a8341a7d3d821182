/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of a bank. For process context, while no CPU has it. */
#ifndef KPROF_BANK_H
#define KPROF_BANK_H

#include "sample.h"

struct bank_setup {
	size_t table_bytes; /* of the load-time run's samples */
	u32 flags; /* the configuration's */
	struct pid_namespace *namespace; /* NULL unless it is a recording's */
};

size_t bank_bytes(const struct bank_setup *setup);

/* NULL if memory is short. */
struct bank *bank_create(const struct bank_setup *setup, unsigned int cpu);

/* The bank may be NULL. */
void bank_destroy(struct bank *bank);

void bank_clear(struct bank *bank);

#endif
