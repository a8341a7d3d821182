/* SPDX-License-Identifier: GPL-2.0 */
/* C++ and Rust names, as their source spells them. */
#ifndef KPROF_SYMBOLS_DEMANGLE_H
#define KPROF_SYMBOLS_DEMANGLE_H

/* The caller frees the result. NULL if the name is not a mangled one. */
char *demangle(const char *name);

#endif
