/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses a map for the kernel of a profile's first run, if it is that kernel's map. */
#ifndef KPROF_SYMBOLS_KERNEL_H
#define KPROF_SYMBOLS_KERNEL_H

#include "base/error.h"
#include "symbols/naming.h"

/*
 * kallsyms is the path of the profiled kernel's own list, to check the map of a
 * classic profile against, or NULL. After a failure another map may be tried.
 */
struct error *name_kernel(struct naming *naming, const char *map, const char *kallsyms) MUST_CHECK;

#endif
