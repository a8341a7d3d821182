/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a flame graph, and a request for one. */
#ifndef KPROF_ANALYSIS_FLAME_TYPES_H
#define KPROF_ANALYSIS_FLAME_TYPES_H

#include "analysis/query.h"

#define FLAME_SIDES 2

enum frame_kind {
	FRAME_GROUP, /* not code: the root, a process or a state of waiting */
	FRAME_USER,
	FRAME_KERNEL,
	FRAME_MODULE,
	FRAME_INTERRUPT,
	FRAME_IDLE,
	FRAME_TRUNCATED,
	NR_FRAME_KINDS
};

/* Frames that read the same are one frame. The strings are not yet safe to print. */
struct flame_frame {
	const char *name;
	const char *image; /* "" unless it is a function */
	enum frame_kind kind;
};

struct flame_node {
	uint32_t frame;
	uint32_t parent, child, sibling; /* or NO_INDEX; siblings are in order of name */
	uint32_t depth;
	struct amount total[FLAME_SIDES];
	uint64_t self; /* samples of the first side that end here */
};

/* It owns its strings. Idle time is all under one child of the root. */
struct flame {
	VEC(struct flame_frame) frames;
	VEC(struct flame_node) nodes; /* the root first, and each parent before its children */
	bool stacks; /* else each function stands on its image */
	bool weighted; /* the samples of a side do not all weigh the same */
	uint32_t *ends; /* by entry of the first side: the node where it ends, or NO_INDEX */
	size_t merged_branches; /* that were joined as [merged] under their callers */
	double merged_percent; /* the share of the largest of those */
	struct intern strings;
};

struct flame_request {
	/* The second may be NULL. Stacks and processes are left out if only one side has them. */
	struct labels *sides[FLAME_SIDES];

	/* Its conditions select the entries. They stand on its keys, or with none on their process. */
	const struct query *query;
	size_t most_nodes; /* besides [merged] ones; 0 for no limit */
	bool contexts; /* [hardirq] and [softirq] are frames even where the stack shows their entry */
};

#endif
