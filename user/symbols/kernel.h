/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses a map for the kernel of each run that it is the map of. */
#ifndef KPROF_SYMBOLS_KERNEL_H
#define KPROF_SYMBOLS_KERNEL_H

#include "base/error.h"
#include "symbols/naming.h"

/*
 * kallsyms is the path of the profiled kernel's own list, to check the map of a
 * classic profile against, or NULL. After a failure another map may be tried.
 * It is a failure if the map fits no run. Others that it does not fit get a warning.
 */
struct error *name_kernel(struct naming *naming, const char *map, const char *kallsyms) MUST_CHECK;

/*
 * Loads a map and checks it against that kernel image. *shift is a run-time address, less
 * the map's. The caller frees the map, after a failure too.
 */
struct error *kernel_load_map(struct symtab *map, const char *path, const struct profile *profile,
			      uint32_t image, uint64_t *shift) MUST_CHECK;

/* The same for one that is loaded. */
struct error *kernel_check_map(const struct symtab *map, const struct profile *profile,
			       uint32_t image, uint64_t *shift) MUST_CHECK;

#endif
