/* SPDX-License-Identifier: GPL-2.0 */
/* The images and locations of a recording's user code, and their names. */
#ifndef KPROF_CAPTURE_USER_CODE_H
#define KPROF_CAPTURE_USER_CODE_H

#include "capture/history.h"
#include "format/checkpoint.h"

/* Where an image's names come from. */
struct code_source {
	uint32_t image;
	VEC(uint32_t) locations; /* a file's that have no name yet; all of a JIT's */
	struct mapped_file *file; /* NULL for anonymous code, or once the file is forgotten */

	/* For anonymous code. */
	uint32_t pid; /* 0 once its process has gone */
	uint64_t start_ns;
	int jit_map; /* open while the process lives, or -1 */
	off_t jit_map_size; /* when it was last read */
	size_t named; /* how many of the locations there were then */
};

struct user_code {
	struct builder *builder;
	struct checkpoint *checkpoint; /* to tell of what changes in place */
	struct files *files;
	VEC(struct code_source) sources;
	VEC(uint32_t) source_of; /* by image */
};

/* The location of an address in that mapping. task is the sampled one. */
uint32_t user_code_location(struct user_code *code, const struct mapping *mapping, uint64_t address,
			    const struct task *task, const struct raw_task *raw);

/* The one location that stands for all addresses with that reason to have no mapping. */
uint32_t user_code_unmapped(struct user_code *code, enum lookup_result why);

/* Names all that can be named by now. Source lines are slow to read. */
void user_code_name(struct user_code *code, bool lines);

/* The same for the files that are about to be closed; lines only if they cannot be opened again. */
void user_code_name_closing(struct user_code *code, bool lines);

/* Lets go of the files that are about to be swept. */
void user_code_forget_unused(struct user_code *code);

/* It can be used again afterwards, for a builder with other indices. */
void user_code_clear(struct user_code *code);

#endif
