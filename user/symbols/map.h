/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's symbols, from a System.map, a copy of kallsyms or a vmlinux. */
#ifndef KPROF_SYMBOLS_MAP_H
#define KPROF_SYMBOLS_MAP_H

#include <errno.h>

#include "base/error.h"
#include "symbols/symtab.h"

/* The code of the error for a file that only stands in for the map, as Debian's does. */
#define MAP_IS_STUB ENODATA

/* Gives a finished table. The caller frees it, after a failure too. */
struct error *map_load(struct symtab *table, const char *path) MUST_CHECK;
struct error *map_load_with_variables(struct symtab *table, const char *path) MUST_CHECK;

#endif
