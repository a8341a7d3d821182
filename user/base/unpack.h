/* SPDX-License-Identifier: GPL-2.0 */
/* Decompression, with the format told by content. */
#ifndef KPROF_BASE_UNPACK_H
#define KPROF_BASE_UNPACK_H

#include "base/buffer.h"

/* Replaces compressed data with its content, and leaves other data alone. */
struct error *unpack(struct input *input) MUST_CHECK;

#endif
