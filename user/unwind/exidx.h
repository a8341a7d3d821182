/* SPDX-License-Identifier: GPL-2.0 */
/* Rules from 32-bit ARM's .ARM.exidx. They hold only between a function's prologue and epilogue. */
#ifndef KPROF_UNWIND_EXIDX_H
#define KPROF_UNWIND_EXIDX_H

#include "symbols/binary.h"
#include "unwind/rule.h"

struct exidx_part {
	const uint8_t *bytes;
	uint32_t address, size;
};

struct exidx {
	struct exidx_part index, extra; /* .ARM.exidx and .ARM.extab; either may be empty */
};

/* It points into the file, and lasts while that is open. */
struct exidx exidx_of(const struct binary *file);

/* Fills in a zeroed rule. False if the tables have none there. */
bool exidx_rule(struct frame_rule *rule, const struct exidx *tables, uint32_t address);

#endif
