/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of a user-space ELF file, or of a JIT's map. */
#ifndef KPROF_SYMBOLS_OBJECT_H
#define KPROF_SYMBOLS_OBJECT_H

#include "base/error.h"
#include "base/text.h"
#include "profile/profile.h"
#include "symbols/search.h"
#include "profile/unnamed.h"

struct binary;
struct object;

/*
 * Takes the descriptor over, after a failure too, and reads only the headers and the
 * build ID. Symbols are read at the first lookup. The path is a hint for finding debug
 * files: it may be gone, or another file by now. search must outlive the object.
 */
struct error *object_open(struct object **object, int fd, const char *path,
			  const struct debug_search *search) MUST_CHECK;

/* This process's own vDSO, which is that of every process of its ABI. */
struct error *object_open_vdso(struct object **object,
			       const struct debug_search *search) MUST_CHECK;

/* A /tmp/perf-PID.map, read whole at once. Its lookups take addresses. Takes the descriptor over. */
struct error *object_open_jit_map(struct object **object, int fd) MUST_CHECK;

/* For an image of a profile that has been read. Takes over its file, or its debug file. */
struct object *object_of_image(struct binary *file, const struct profile *profile, uint32_t image,
			       const struct debug_search *search);

/* Reads the symbols now, and closes the files. It can add no lines afterwards. */
void object_load(struct object *object);

void object_close(struct object *object);

/* Lower-case hex, or "". */
const char *object_build_id(const struct object *object);

/*
 * The function at that offset in the file: its demangled name, which the object owns,
 * and its start as an offset too. Leaves function->image alone.
 */
bool object_find(struct object *object, uint64_t offset, struct function *function);

/* After lookups: if any found no real name, why, and what to install. Else "". */
const char *object_note(const struct object *object);

/* Gives source lines to those of the image's locations that have none, where there is DWARF. */
void object_add_lines(struct object *object, struct profile *profile, uint32_t image);

#endif
