/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of kprof top. */
#ifndef KPROF_OUTPUT_VIEW_TOP_H
#define KPROF_OUTPUT_VIEW_TOP_H

#include "analysis/keys.h"
#include "output/table.h"
#include "symbols/disassemble.h"

enum top_level {
	TOP_PROCESSES,
	TOP_IMAGES,
	TOP_FUNCTIONS,
	TOP_INSTRUCTIONS,
	TOP_IRQS,
	TOP_AUDIT,
};

/* What is being looked at. Its strings are the caller's. */
struct top_view {
	enum top_level level;
	const char *within
		[TOP_INSTRUCTIONS]; /* the process, image and function chosen so far, or NULL */
	uint32_t function; /* for TOP_INSTRUCTIONS: in the profile, or NO_INDEX */
	const instruction_list *code; /* its code, which may be empty */
	const char *filter; /* only rows that hold this text */
	bool by_name;
	bool idle;
};

/* What choosing a row leads to. The strings belong to the labels. */
struct top_choice {
	const char *within[TOP_INSTRUCTIONS];
	uint32_t function;
};

typedef VEC(struct top_choice) top_choices;

/* Fills in a zeroed table, and a choice for each of its rows that leads anywhere. */
void view_top(struct table *table, top_choices *choices, struct labels *labels,
	      const struct top_view *view);

#endif
