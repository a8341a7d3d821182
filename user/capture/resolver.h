/* SPDX-License-Identifier: GPL-2.0 */
/* Joins a recording's snapshots with the history of mappings, into one named profile. */
#ifndef KPROF_CAPTURE_RESOLVER_H
#define KPROF_CAPTURE_RESOLVER_H

#include "capture/builder.h"
#include "capture/history.h"

/* Where an image's names come from. */
struct image_source {
	uint32_t file; /* in history.files, or NO_INDEX */
	uint32_t pid; /* the rest is for anonymous code */
	uint64_t start_ns;
	int jit_map; /* open while the process lives, or -1 */
	struct object *jit_names; /* as the map was when it was last read, or NULL */
	const char *refusal; /* of that map, or NULL */
};

struct resolver {
	struct builder builder;
	struct history *history;
	VEC(struct image_source) sources; /* beside the images */
	struct intern syscalls; /* numbers the names */
	VEC(const char *) syscall_names;
};

void resolver_init(struct resolver *resolver, struct history *history);
void resolver_free(struct resolver *resolver);

/* wanted says which of the snapshot's tasks to keep; NULL keeps all. It changes the snapshot. */
void resolver_add(struct resolver *resolver, struct profile *snapshot, const bool *wanted);

/* Gives source lines to the files that are about to be closed, and could not be opened again. */
void resolver_save_lines(struct resolver *resolver);

/* Names all that can be named by now. Source lines are slow to read. */
void resolver_name(struct resolver *resolver, bool lines);

#endif
