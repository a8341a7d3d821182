/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that a file's DWARF can be read, and finds the part that dwz moved to another file. */
#ifndef KPROF_SYMBOLS_DWARF_FILES_H
#define KPROF_SYMBOLS_DWARF_FILES_H

#include <elfutils/libdw.h>

#include "symbols/binary.h"
#include "symbols/search.h"

struct dwarf_supplement {
	struct binary file;
	Dwarf *dwarf;
};

/*
 * dwarf is what libdw made of the file, or NULL. Returns whether it can be used, and warns of what
 * is missing. Close the supplement after a failure too, and after dwarf.
 */
bool dwarf_complete(struct dwarf_supplement *supplement, Dwarf *dwarf, const struct binary *file,
		    const struct debug_search *search);
void dwarf_supplement_close(struct dwarf_supplement *supplement);

#endif
