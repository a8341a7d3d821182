/* SPDX-License-Identifier: GPL-2.0 */
/* Files from the debuginfod servers that the user has named in DEBUGINFOD_URLS. */
#ifndef KPROF_SYMBOLS_DEBUGINFOD_H
#define KPROF_SYMBOLS_DEBUGINFOD_H

#include <stdbool.h>

/* The path of the cached copy, which the caller frees, or NULL. code asks for the executable. */
char *debuginfod_fetch(const char *build_id, bool code);

#endif
