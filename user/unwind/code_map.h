/* SPDX-License-Identifier: GPL-2.0 */
/* A process's code, as an unwinder sees it. For a caller's address, see step_back(). */
#ifndef KPROF_UNWIND_CODE_MAP_H
#define KPROF_UNWIND_CODE_MAP_H

#include "base/index_set.h"
#include "unwind/effect.h"

#define CODE_CACHE_BITS 13

struct cached_rule {
	uint64_t address;
	uint64_t tag; /* the map's, doubled, plus 1 for a caller */
	const struct frame_rule *rule;
};

struct code_map {
	/* NULL where there is no code. */
	const struct frame_rule *(*find_rule)(struct code_map *map, uint64_t address,
					      bool is_caller);
	/* What ends at that address; CALL_NONE outside files. */
	enum call_type (*call_at)(struct code_map *map, uint64_t address);
	uint64_t tag; /* never 0; it changes whenever the answers may */
	struct cached_rule cache[1 << CODE_CACHE_BITS]; /* zeroed at first */
};

/* Most addresses were in an earlier stack. */
static inline const struct frame_rule *rule_at(struct code_map *map, uint64_t address,
					       bool is_caller)
{
	uint64_t tag = 2 * map->tag + is_caller;
	struct cached_rule *slot = &map->cache[hash_to_bits(address + tag, CODE_CACHE_BITS)];

	if (__builtin_expect(slot->address != address || slot->tag != tag, false))
		*slot = (struct cached_rule){ address, tag,
					      map->find_rule(map, address, is_caller) };
	return slot->rule;
}

#endif
