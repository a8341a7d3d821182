/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses .ko files for a profile's modules. */
#ifndef KPROF_SYMBOLS_MODULES_H
#define KPROF_SYMBOLS_MODULES_H

#include "base/error.h"
#include "symbols/naming.h"
#include "profile/profile.h"
#include "symbols/search.h"

/*
 * Each path is an ELF file, or a folder to search recursively. A .ko that is not
 * shown to be the one that was loaded gets a warning, and gives no names.
 */
struct error *name_modules(struct naming *naming, const struct debug_search *given) MUST_CHECK;

/* The name that a module in that file has, which the caller frees, or NULL if it is no .ko. */
char *module_name_from_path(const char *path);

#endif
