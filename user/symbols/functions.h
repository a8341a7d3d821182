/* SPDX-License-Identifier: GPL-2.0 */
/* The function symbols of a user file, at the addresses it was linked for. */
#ifndef KPROF_SYMBOLS_FUNCTIONS_H
#define KPROF_SYMBOLS_FUNCTIONS_H

#include "symbols/binary.h"
#include "symbols/ranges.h"

/* Adds those of .symtab and .dynsym. The names are mangled, and belong to the binary. */
void functions_read(struct ranges *symbols, const struct binary *binary);

/* After this, a lookup finds the public name among aliases. */
void functions_finish(struct ranges *symbols);

/* Opens the compressed symbol table that Fedora and others leave in a stripped file. */
bool open_mini_debug_info(struct binary *mini, const struct binary *binary);

#endif
