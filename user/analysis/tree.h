/* SPDX-License-Identifier: GPL-2.0 */
/* Each function's own and total samples, with its callers and callees. */
#ifndef KPROF_ANALYSIS_TREE_H
#define KPROF_ANALYSIS_TREE_H

#include "analysis/query.h"

struct tree_call {
	uint32_t other; /* the function at its other end */
	struct amount amount;
};

struct tree_calls {
	VEC(struct tree_call) all; /* the largest first */
};

/*
 * A sample counts once, however often the function is in its stack: for the caller of its
 * outermost frame, and for the callee of its innermost one. So callers add up to the total,
 * less the stacks that start there, and callees add up to the total less self.
 */
struct tree_function {
	uint32_t image, symbol; /* values of those keys */
	struct amount self, total;
	struct tree_calls callers, callees;
};

struct tree {
	const struct labels *labels;
	struct selection selection;
	VEC(struct tree_function) functions; /* by value of the symbol key */
	VEC(uint32_t) shown; /* the largest total first */
};

/* Conditions on image and symbol choose the functions that are shown, and the rest samples. */
void tree_build(struct tree *tree, struct labels *labels, const struct query *query);

/* Drops the callers and callees that have less than that percentage of their function's total. */
void tree_prune(struct tree *tree, double threshold);

void tree_free(struct tree *tree);

#endif
