// SPDX-License-Identifier: GPL-2.0
/* A chain passes over the caller of each function that has no frame, so it ends at the first. */
#include "unwind/chain.h"

#include "base/macros.h"

void judge_chain(struct user_stack *stack, const uint64_t *addresses, size_t count,
		 struct code_map *map)
{
	const struct frame_rule *rule = rule_at(map, addresses[0], false);
	bool has_link = count > 1 && addresses[1] & KPROF_FRAME_LINK;
	uint64_t link = has_link ? addresses[1] & ~KPROF_FRAME_LINK : 0;
	size_t next = 1 + has_link;

	stack->frames[0] = addresses[0];
	stack->depth = 1;
	stack->cut = rule ? CUT_FRAME_POINTER : CUT_UNMAPPED;
	while (rule && rule->type != RULE_ROOT) {
		uint64_t caller;

		if (rule->chain == CHAIN_FRAME && next < count) {
			caller = addresses[next++];
		} else if (rule->chain == CHAIN_LINK && stack->depth == 1 && link) {
			caller = link - 1;
		} else {
			if (next == KPROF_MAX_DEPTH)
				stack->cut = CUT_DEEP;
			return;
		}
		rule = stack->depth < KPROF_MAX_DEPTH ? rule_at(map, caller, true) : NULL;
		if (rule)
			stack->frames[stack->depth++] = caller + (rule->type == RULE_SIGNAL);
	}
	if (rule)
		stack->cut = CUT_NONE;
}
