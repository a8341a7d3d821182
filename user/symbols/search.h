/* SPDX-License-Identifier: GPL-2.0 */
/* The --symbols flag. */
#ifndef KPROF_SYMBOLS_SEARCH_H
#define KPROF_SYMBOLS_SEARCH_H

#include <stddef.h>

/* Where to look for debug files, beside the usual places. The strings stay the caller's. */
struct debug_search {
	const char *const *paths; /* files, or folders to search recursively */
	size_t nr_paths;
};

#endif
