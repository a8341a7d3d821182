// SPDX-License-Identifier: GPL-2.0
/* Two bytes of a magic are enough in a file that ends there, so that it is called cut short. */
#include "base/packing.h"

#include <string.h>

#include "base/macros.h"

enum packing packing_of(const struct input *input)
{
	static const struct {
		const char *bytes;
		enum packing packing;
	} magics[] = {
		{ "\x1f\x8b", PACKING_GZIP },
		{ "\3757zXZ", PACKING_XZ },
		{ "\x28\xb5\x2f\xfd", PACKING_ZSTD },
		{ "\x50\x2a\x4d\x18", PACKING_ZSTD }, /* pzstd opens with a frame to skip */
	};

	for (size_t i = 0; i < ARRAY_SIZE(magics); i++) {
		size_t length = MIN(strlen(magics[i].bytes), input->size);

		if (length >= 2 && !memcmp(input->data, magics[i].bytes, length))
			return magics[i].packing;
	}
	return PACKING_NONE;
}
