/* SPDX-License-Identifier: GPL-2.0 */
/* Where functions start and end, which unwind tables tell even in a stripped file. */
#ifndef KPROF_SYMBOLS_EH_FRAME_H
#define KPROF_SYMBOLS_EH_FRAME_H

#include "symbols/binary.h"
#include "symbols/ranges.h"

/* Adds a range with no name for each entry of .eh_frame. */
void eh_frame_read(struct ranges *frames, const struct binary *binary);

#endif
