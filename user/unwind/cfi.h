/* SPDX-License-Identifier: GPL-2.0 */
/* Rules from call frame information. */
#ifndef KPROF_UNWIND_CFI_H
#define KPROF_UNWIND_CFI_H

#include "unwind/rule.h"

/* Fills in a zeroed rule, whose expressions go to the pool. False if the tables have none there. */
bool cfi_rule(struct frame_rule *rule, Dwarf_CFI *cfi, uint64_t address,
	      const struct machine *machine, struct intern *pool);

#endif
