/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines for a profile that has been read. */
#ifndef KPROF_SYMBOLS_LINES_H
#define KPROF_SYMBOLS_LINES_H

#include "symbols/object.h"

/*
 * Gives lines to the locations that have none: the kernel's, its modules' and user files',
 * from files with DWARF that are shown to be of the same build. map is the -m file, or NULL.
 */
void add_source_lines(struct profile *profile, const char *map, const struct debug_search *search);

/* The same for one image, of a profile that is not classic. */
void add_image_lines(struct profile *profile, uint32_t image, const char *map,
		     const struct debug_search *search);

#endif
