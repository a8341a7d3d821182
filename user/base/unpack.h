/* SPDX-License-Identifier: GPL-2.0 */
/* Decompression, with the format told by content. */
#ifndef KPROF_BASE_UNPACK_H
#define KPROF_BASE_UNPACK_H

#include "base/buffer.h"

/*
 * The comment in the header of a gzip file that grows by a member at a time. The last may be half
 * written, so reading ends without error at a later member that is cut short or damaged.
 */
#define GROWING_GZIP "growing"

/* Replaces compressed data with its content, and leaves other data alone. */
struct error *unpack(struct input *input) MUST_CHECK;

#endif
