/* SPDX-License-Identifier: GPL-2.0 */
/* Translates offsets in a user file to the addresses that it was linked for. */
#ifndef KPROF_SYMBOLS_SEGMENTS_H
#define KPROF_SYMBOLS_SEGMENTS_H

#include "profile/profile.h"
#include "symbols/binary.h"
#include "symbols/ranges.h"

/* Gives finished ranges for ranges_translate(). Leaves out those that a debug file has lost. */
void segments_read(struct ranges *segments, const struct binary *binary);

/* Works the lost ones out from the functions that the profile has for the image. */
void segments_infer(struct ranges *segments, const struct binary *binary,
		    const struct ranges *symbols, const struct profile *profile, uint32_t image);

#endif
