/* SPDX-License-Identifier: GPL-2.0 */
/* The function symbols of a user file, at the addresses it was linked for. */
#ifndef KPROF_SYMBOLS_FUNCTIONS_H
#define KPROF_SYMBOLS_FUNCTIONS_H

#include "symbols/binary.h"
#include "symbols/ranges.h"

/*
 * Adds those of .symtab and .dynsym in binary, which is file or its debug file, moved by shift. The
 * names are mangled, and belong to binary. False if a table could not be unpacked.
 */
bool functions_read(struct ranges *symbols, const struct binary *binary, const struct binary *file,
		    uint64_t shift);

/* After this, a lookup finds the public name among aliases. */
void functions_finish(struct ranges *symbols);

/* Opens the compressed symbol table that Fedora and others leave in a stripped file. */
bool open_mini_debug_info(struct binary *mini, const struct binary *binary);

#endif
