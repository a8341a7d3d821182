/* SPDX-License-Identifier: GPL-2.0 */
/* The text of source lines, from the files that debug information names. */
#ifndef KPROF_SYMBOLS_SOURCE_TEXT_H
#define KPROF_SYMBOLS_SOURCE_TEXT_H

#include "base/input.h"
#include "base/intern.h"

struct source_file {
	struct input text;
	VEC(const char *) lines; /* none if it was not found */
};

/* Set the folders in a zeroed one. */
struct sources {
	const char *const *folders;
	size_t nr_folders;
	struct intern names;
	VEC(struct source_file) files; /* by name */
};

/*
 * Without its indent, or "". It looks in each folder for the name less any of its leading parts,
 * the longest first, and then at the name itself. The text belongs to the sources.
 */
const char *source_text(struct sources *sources, const char *name, uint32_t line);
void sources_free(struct sources *sources);

#endif
