/* SPDX-License-Identifier: GPL-2.0 */
/* The table of functions that Go's runtime needs, and that stripping therefore leaves. */
#ifndef KPROF_SYMBOLS_GO_H
#define KPROF_SYMBOLS_GO_H

#include "symbols/binary.h"
#include "symbols/ranges.h"

/* Adds them, if the file has Go code. The names belong to the binary. */
void go_read(struct ranges *symbols, const struct binary *binary);

#endif
