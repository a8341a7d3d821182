/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines, with inlined functions, from DWARF. */
#ifndef KPROF_SYMBOLS_DWARF_LINES_H
#define KPROF_SYMBOLS_DWARF_LINES_H

#include <elfutils/libdw.h>

#include "profile/profile.h"
#include "symbols/ranges.h"

/* For the image's locations that have none. layout translates their addresses to the DWARF's. */
void dwarf_add_lines(Dwarf *dwarf, const struct ranges *layout, struct profile *profile,
		     uint32_t image);

#endif
