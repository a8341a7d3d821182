/* SPDX-License-Identifier: GPL-2.0 */
/* Rules for code that has no call frame information, such as musl, PLT stubs and some assembly. */
#ifndef KPROF_UNWIND_DERIVE_H
#define KPROF_UNWIND_DERIVE_H

#include "unwind/effect.h"

typedef struct effect effect_reader(void *context, uint64_t place);

/*
 * Fills in a zeroed rule. after_call: the place is a return address. False if no return can be
 * reached from there with a known stack pointer.
 */
bool derive_rule(struct frame_rule *rule, const struct machine *machine, uint64_t place,
		 bool after_call, effect_reader *read, void *context);

/* The same for a function that never returns, if its code leads from the prologue to the place. */
bool derive_rule_from_prologue(struct frame_rule *rule, const struct machine *machine,
			       uint64_t prologue, uint64_t place, effect_reader *read,
			       void *context);

#endif
