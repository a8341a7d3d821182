/* SPDX-License-Identifier: GPL-2.0 */
/* Functions' names, as their source spells them. */
#ifndef KPROF_BASE_DEMANGLE_H
#define KPROF_BASE_DEMANGLE_H

/*
 * Demangles C++ and Rust, and drops the suffixes of link-time optimization, which change with
 * each build. The caller frees the result.
 */
char *demangle(const char *symbol);

#endif
