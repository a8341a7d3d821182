/* SPDX-License-Identifier: GPL-2.0 */
/* Symbols from a vmlinux or a .ko file. */
#ifndef KPROF_SYMBOLS_ELF_H
#define KPROF_SYMBOLS_ELF_H

#include "base/input.h"
#include "profile/profile.h"
#include "symbols/symtab.h"

/* These two add a file's symbols and build ID to an unfinished table. */
struct error *elf_add_kernel(struct symtab *table, const struct input *input) MUST_CHECK;

/* Places each section where the image says it was, and leaves out those that it does not list. */
struct error *elf_add_module(struct symtab *table, const struct input *input,
			     const struct image *image) MUST_CHECK;

/* The name in a module's .modinfo, which the caller frees, or NULL. */
char *elf_module_name(const struct input *input);

#endif
