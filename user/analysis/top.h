/* SPDX-License-Identifier: GPL-2.0 */
/* The samples within what the user of kprof top has chosen, summed by the next level. */
#ifndef KPROF_ANALYSIS_TOP_H
#define KPROF_ANALYSIS_TOP_H

#include "analysis/keys.h"
#include "symbols/disassemble.h"

enum top_level {
	TOP_GROUPS, /* by the view's key */
	TOP_IMAGES,
	TOP_FUNCTIONS,
	TOP_INSTRUCTIONS,
	TOP_CALLERS, /* of the samples that are within */
	TOP_IRQS,
	TOP_WORK,
	TOP_LOCKS,
	TOP_AUDIT,
	TOP_HELP,
};

/* What is being looked at. Its strings are the caller's. */
struct top_view {
	enum top_level level;
	enum key key;
	const char *within[TOP_INSTRUCTIONS]; /* the group, image and function so far, or NULL */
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

struct top_row {
	uint64_t samples;
	double periods; /* that they stand for */
	struct top_choice choice;
	const char *name;
};

struct top_spot {
	uint64_t address; /* UINT64_MAX for the charged samples */
	uint64_t samples;
	const char *text;
};

typedef VEC(struct top_row) top_rows;
typedef VEC(struct top_spot) top_spots;

/* For the levels above TOP_INSTRUCTIONS. */
enum key top_level_key(const struct top_view *view, enum top_level level);

/*
 * Each fills in a zeroed list, which the caller frees, in the view's order and without its
 * filter. It returns the periods, or the samples, that shares are of.
 */
double top_count_rows(top_rows *rows, struct labels *labels, const struct top_view *view);
uint64_t top_count_spots(top_spots *spots, struct labels *labels, const struct top_view *view);

/* The samples that are within. The caller frees it with vec_free(). */
struct series top_select(struct labels *labels, const struct top_view *view);

#endif
