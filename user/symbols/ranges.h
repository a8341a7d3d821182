/* SPDX-License-Identifier: GPL-2.0 */
/* Ranges of addresses that may nest or overlap. Push them in any order, then finish. */
#ifndef KPROF_SYMBOLS_RANGES_H
#define KPROF_SYMBOLS_RANGES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

struct range {
	uint64_t start;
	uint64_t size;
	uint64_t reach; /* the furthest end of this range and all before it */
	const char *name; /* or NULL */
	uint64_t value; /* the owner's */
};

struct ranges {
	VEC(struct range) all;
};

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t size, const char *name,
		uint64_t value);

/* Of those with one start, the greatest by compare is found first. It may be NULL. */
void ranges_finish(struct ranges *ranges,
		   int (*compare)(const struct range *, const struct range *));
void ranges_free(struct ranges *ranges);

/* The innermost range that holds the address, or NULL. */
struct range *ranges_find(const struct ranges *ranges, uint64_t address);

/* The next one that holds it, after one that was found, or NULL. */
struct range *ranges_find_next(const struct ranges *ranges, const struct range *found,
			       uint64_t address);

/* A range that starts at the address, though its size be 0, or NULL. */
struct range *ranges_at(const struct ranges *ranges, uint64_t address);

/* For ranges whose value is where their start maps to. False if none holds the address. */
bool ranges_translate(const struct ranges *ranges, uint64_t address, uint64_t *result);

#endif
