/* SPDX-License-Identifier: GPL-2.0 */
/* The stubs through which a file calls into other files. */
#ifndef KPROF_SYMBOLS_PLT_H
#define KPROF_SYMBOLS_PLT_H

#include "symbols/binary.h"
#include "symbols/ranges.h"

/* Adds each stub under its target's name. symbols is finished, and names the targets of ifuncs. */
void plt_read(struct ranges *stubs, const struct binary *binary, const struct ranges *symbols);

#endif
