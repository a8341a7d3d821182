/* SPDX-License-Identifier: GPL-2.0 */
/* Tells compressed data by its first bytes. */
#ifndef KPROF_BASE_PACKING_H
#define KPROF_BASE_PACKING_H

#include "base/buffer.h"

enum packing {
	PACKING_NONE,
	PACKING_GZIP,
	PACKING_XZ,
	PACKING_ZSTD,
};

enum packing packing_of(const struct input *input);

#endif
