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
#include "symbols/object.h"

/* Where a thread has a file mapped. */
struct file_place {
	uint32_t tid;
	uint64_t start, size;
};

struct mapped_file {
	int fd; /* or -1 */
	struct stat st; /* as it was when it was mapped */
	const char *path, *build_id;
	const char *failure; /* why it has no names, or "" */
	uint32_t content; /* in files.objects; copies of one build share it */
	struct file_place witness; /* the last mapping of it that was known to be there */
	bool unmapped; /* no mapping was left when files_find_unmapped() looked */
	bool unusable; /* it is not worth opening again */
};

/* A zeroed one is empty, and keeps no file open. */
struct files {
	struct debug_search search;
	struct intern identities; /* numbers the entries */
	VEC(struct mapped_file) entries;
	struct intern inodes;
	VEC(uint32_t) latest; /* beside the inodes: the entry that each had last */
	struct intern contents; /* numbers the objects */
	VEC(struct object *) objects; /* NULL until a sample needs it; it holds no descriptor */
	struct intern strings;

	size_t spare_fds; /* that may still be kept open */
	bool short_of_fds; /* since files were last closed */
	struct intern own_devices; /* that the recorder keeps busy anyway */
	VEC(uint32_t) held; /* the entries that are open */
	size_t next_check; /* in held */
};

/* Call it once all else is open. It leaves descriptors for the output and for debug files. */
void files_claim_descriptors(struct files *files);

/* The index of the entry for what that event mapped, or NO_INDEX for memory with no file. */
uint32_t files_note(struct files *files, const struct event *map);

/* Reads the file's symbols, if that has not been done. place is where a sample was in it. */
void files_load(struct files *files, uint32_t index, struct file_place place);

/* NULL if the file's symbols could not be read. */
static inline struct object *files_object(const struct files *files, uint32_t index)
{
	return files->objects.items[files->entries.items[index].content];
}

void files_add_lines(struct files *files, uint32_t index, struct profile *profile, uint32_t image);

/* Whether the file will still be there to open by its path, as far as can be told. */
bool files_can_reopen(const struct files *files, uint32_t index);

/* Marks each open file whose witness has gone. Returns whether there were any. */
bool files_find_unmapped(struct files *files);

/* Takes that mark off again, if the file is mapped there. */
void files_offer_witness(struct files *files, uint32_t index, struct file_place place);

/* Closes the files that are still marked. */
void files_close_unmapped(struct files *files);

/* Whether closing files is likely to free a file system, or descriptors that are needed. Cheap. */
bool files_want_closing(struct files *files);

/* Whether any file could make files_want_closing() true. */
bool files_need_watching(const struct files *files);

void files_free(struct files *files);

#endif
