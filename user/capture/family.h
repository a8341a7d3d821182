/* SPDX-License-Identifier: GPL-2.0 */
/* Some processes and all of their descendants. A number that is used again is another process. */
#ifndef KPROF_CAPTURE_FAMILY_H
#define KPROF_CAPTURE_FAMILY_H

#include "base/intern.h"
#include "capture/procfs.h"

/* One process that had a number. It had started by seen_ns, and the next one had not. */
struct family_life {
	uint64_t seen_ns;
	bool member;
};

typedef VEC(struct family_life) family_lives;

/* A zeroed one has no members. */
struct family {
	VEC(struct process_life) roots;
	struct intern pids; /* that a member has had */
	VEC(family_lives) lives; /* beside those, oldest first */
};

/* False if there is no such process. */
bool family_add_root(struct family *family, uint32_t pid);

/* Takes in the descendants that /proc shows now. */
void family_scan(struct family *family);

/* Forks must come in order of time. */
void family_note_fork(struct family *family, uint32_t parent, uint32_t child, uint64_t time);

bool family_has(const struct family *family, uint32_t pid, uint64_t start_ns);
bool family_roots_have_ended(const struct family *family);

/* Forgets the processes whose numbers were used again before that time. */
void family_prune(struct family *family, uint64_t time);

void family_free(struct family *family);

#endif
