/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of the functions of one name, by instruction. */
#ifndef KPROF_ANALYSIS_ANNOTATION_H
#define KPROF_ANALYSIS_ANNOTATION_H

#include "analysis/query.h"
#include "symbols/disassemble.h"

enum spot_type {
	SPOT_CHARGED, /* of the function as a whole */
	SPOT_INSTRUCTION,
	SPOT_STRAY, /* at an address where the file has no instruction start */
};

struct spot {
	enum spot_type type;
	int64_t offset; /* from the function's start; negative in the padding before it */
	const char *text; /* the instruction's, or "" */
	uint32_t location; /* one that has its source lines, or NO_INDEX */
	struct amount amount;
	uint64_t late; /* how many of the samples */
	const char *source; /* the text of its line, or NULL; for the caller to fill in */
	bool cold; /* to be left out */
};

/* One function, in all the runs that have the same build of it. */
struct annotation {
	uint32_t function; /* in one of those runs */
	struct amount amount;
	double share; /* of all samples, selected or not */
	VEC(struct spot) spots; /* the charged one first, then by offset */
	instruction_list instructions; /* for the caller to fill in */
};

typedef VEC(struct annotation) annotation_list;

/* Those called SYMBOL or IMAGE:SYMBOL that have selected samples, the busiest first. */
void annotations_build(annotation_list *list, struct labels *labels,
		       const struct selection *selection, const char *name);
void annotations_free(annotation_list *list);

/* Gives each of the instructions a spot. Until then, samples that are not charged are stray. */
void annotation_place(struct annotation *annotation, const struct profile *profile);

/* Marks the spots that are not near one with that percentage of the function's samples. */
void annotation_mark_cold(struct annotation *annotation, double threshold);

#endif
