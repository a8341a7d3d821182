/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that processes have mapped. Each is opened as soon as it is seen, since it may be
 * deleted at any time, and is known by its inode and content, never by its path. It is closed
 * once nothing maps it, so that its file system can be unmounted.
 */
#ifndef KPROF_CAPTURE_FILES_H
#define KPROF_CAPTURE_FILES_H

#include <sys/stat.h>

#include "capture/events.h"
#include "capture/jit_maps.h"
#include "symbols/object.h"
#include "unwind/table.h"

/* Where a thread has a file mapped. */
struct file_place {
	uint32_t tid;
	uint64_t start, size;
};

/* The symbols of one build, which its copies share. */
struct shared_object {
	struct object *object; /* it holds no descriptor */
	size_t users;
};

/* One version of one inode, under one name. It owns its strings. */
struct mapped_file {
	uint64_t device, inode; /* as events give them */
	struct stat st; /* as it was when it was mapped */
	char *path, *build_id;
	char *failure; /* why it has no names */
	uint64_t serial; /* never used again */
	int fd; /* or -1 */
	struct shared_object *symbols; /* NULL until a sample needs them */
	struct unwind_table *table; /* NULL until a stack needs it */
	struct file_place witness; /* the last mapping of it that was known to be there */
	uint64_t checked_in; /* the last batch of events in which it was seen to be unchanged */
	uint32_t source; /* a guess at its place in user_code.sources */
	bool unmapped; /* no mapping was left when files_find_unmapped() looked */
	bool recent; /* it was mapped since that last looked, and may be again by a process too brief to catch */
	bool own; /* the recorder itself maps it, so there is no need to look */
	bool is_elf; /* it was seen to be */
	bool unusable; /* it is not worth opening again */
	bool in_use; /* for files_sweep() */
};

/* A zeroed one is empty, and keeps no file open. */
struct files {
	struct debug_search search;
	VEC(struct mapped_file *) all, held;
	struct index_set latest; /* in all, by inode and name */
	uint64_t serials, batch;
	struct intern rules; /* of all the tables */
	size_t loaded; /* how many sets of symbols and tables there are */
	size_t swept, swept_loaded; /* all.count and loaded, after the last sweep */

	struct jit_maps jit_maps;
	size_t spare_fds; /* that may still be kept open */
	bool short_of_fds; /* since files were last closed */
	struct intern own_devices; /* that the recorder keeps busy anyway */
	bool pinning; /* some open file may be on another device */
	size_t next_check; /* in held */
};

/* Call it once all else is open. It leaves descriptors for the output and for debug files. */
void files_claim_descriptors(struct files *files);

/* A file is looked at once in each batch of events. */
static inline void files_begin_batch(struct files *files)
{
	files->batch++;
}

/* What that event mapped, or NULL for memory with no ELF file. */
struct mapped_file *files_note(struct files *files, const struct event *map);

/* Reads the symbols if need be; NULL if they cannot be. place is where a sample was in the file. */
struct object *files_symbols(struct files *files, struct mapped_file *file,
			     struct file_place place);

/* As unwind_table_rule() and unwind_table_call(). A rule lasts until files_free(). */
const struct frame_rule *files_rule(struct files *files, struct mapped_file *file,
				    struct file_place place, uint64_t offset, bool is_caller);
enum call_type files_call(struct files *files, struct mapped_file *file, struct file_place place,
			  uint64_t offset);

void files_add_lines(struct files *files, struct mapped_file *file, struct profile *profile,
		     uint32_t image);

/* Whether the file will still be there to open by its path, as far as can be told. */
bool files_can_reopen(const struct files *files, const struct mapped_file *file);

/* Marks each open file whose witness has gone. Returns whether there were any. */
bool files_find_unmapped(struct files *files);

/* Takes that mark off again, if the file is mapped there. */
void files_offer_witness(struct mapped_file *file, struct file_place place);

/* Closes the files that are still marked. */
void files_close_unmapped(struct files *files);

/* Whether closing files is likely to free a file system, or descriptors that are needed. Cheap. */
bool files_want_closing(struct files *files);

/* Whether any file could make files_want_closing() true. */
bool files_need_watching(const struct files *files);

/* Whether many have come since the last sweep. */
bool files_want_sweeping(const struct files *files);

/* Frees those that are neither open nor marked in_use, and takes that mark off the others. */
void files_sweep(struct files *files);

void files_free(struct files *files);

#endif
