/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that processes have mapped. Each is opened as soon as it is seen, since it
 * may be deleted at any time, and is known by its content and never by its path.
 */
#ifndef KPROF_CAPTURE_FILES_H
#define KPROF_CAPTURE_FILES_H

#include "capture/events.h"
#include "symbols/object.h"

struct mapped_file {
	struct object *object; /* NULL until it could be opened */
	const char *build_id;
	const char *failure; /* why it could not, or "" */
};

/* A zeroed one is empty. */
struct files {
	struct debug_search search;
	struct intern identities; /* numbers the entries */
	VEC(struct mapped_file) entries;
	struct intern strings;
};

/* The index of the entry for what that event mapped, or NO_INDEX for memory with no file. */
uint32_t files_note(struct files *files, const struct event *map);

void files_free(struct files *files);

#endif
