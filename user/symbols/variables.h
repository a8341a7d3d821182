/* SPDX-License-Identifier: GPL-2.0 */
/* Names the static locks that a kernel without CONFIG_KALLSYMS_ALL could not. */
#ifndef KPROF_SYMBOLS_VARIABLES_H
#define KPROF_SYMBOLS_VARIABLES_H

#include "profile/profile.h"
#include "symbols/search.h"

/* The kernel's from the map, which may be NULL; a module's from its file, found by build ID. */
void name_static_locks(struct profile *profile, const char *map, const struct debug_search *search);

#endif
