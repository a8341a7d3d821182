/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the ELF file of a kernel, a module or a user image by its build ID. */
#ifndef KPROF_SYMBOLS_LOCATE_H
#define KPROF_SYMBOLS_LOCATE_H

#include "symbols/binary.h"
#include "profile/profile.h"
#include "symbols/search.h"

/* What the file must hold. A stripped file and its debug file share one build ID. */
enum need {
	NEED_CODE,
	NEED_SYMBOLS,
	NEED_DWARF,
	NEED_ANYTHING,
};

/*
 * Tries map (the -m file, or NULL), the search paths, where such a file is installed,
 * /usr/lib/debug and debuginfod. The caller closes the file if one is found. A kernel
 * with no build ID is told by its anchors and names; in a search path, only if called vmlinux*.
 */
bool locate_image(struct binary *found, const struct profile *profile, uint32_t image,
		  enum need need, const char *map, const struct debug_search *search);

/* A file that has symbols or DWARF which this one lacks. Follows its debug link too. */
bool locate_debug_file(struct binary *found, const struct binary *of, enum need need,
		       const struct debug_search *search);

/* The dwz file that a debug file links to, by a path that may be relative to its own. */
bool locate_supplement(struct binary *found, const struct binary *of, const char *link,
		       const char *build_id, const struct debug_search *search);

/* Looks in the search paths alone. */
bool locate_given(struct binary *found, const char *build_id, enum need need,
		  const struct debug_search *search);

#endif
