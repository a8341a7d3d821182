// SPDX-License-Identifier: GPL-2.0
/*
 * Capstone 4 lacks much of AVX-512, which glibc's string functions use. Skipping one byte of
 * such an instruction would make nonsense of those after it, but the encodings are regular.
 */
#include "symbols/x86_length.h"

#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

#define LONGEST 15
#define VZERO 0x77 /* the one vector opcode with no ModRM byte */

enum {
	MAP_0F = 1,
	MAP_0F38,
	MAP_0F3A
};

static bool among(uint8_t byte, const char *set)
{
	return byte && strchr(set, byte);
}

/* Of the ModRM byte, the SIB byte and the displacement. */
static size_t operand_length(const uint8_t *at)
{
	unsigned int mod = at[0] >> 6, base = at[0] & 7;
	bool sib = base == 4;

	if (mod == 3)
		return 1;
	if (sib)
		base = at[1] & 7;
	return 1 + sib + (mod == 1 ? 1 : mod == 2 || base == 5 ? 4 : 0);
}

/* The number of bytes before the opcode, or 0. */
static size_t read_escape(const uint8_t *at, unsigned int *map)
{
	*map = MAP_0F;
	switch (at[0]) {
	case 0xc5:
		return 2;
	case 0xc4:
		*map = at[1] & 0x1f;
		return 3;
	case 0x62:
		*map = at[1] & 7;
		return 4;
	case 0x0f:
		if (at[1] != 0x38 && at[1] != 0x3a)
			return among(at[1], "\x01\x0d\x18\x1c\x1e\xae\xb9\xc7");
		*map = at[1] == 0x38 ? MAP_0F38 : MAP_0F3A;
		return 2;
	}
	return 0;
}

size_t x86_extension_length(const uint8_t *bytes, size_t size)
{
	uint8_t padded[2 * LONGEST] = {}, opcode;
	size_t length = 0, escape;
	unsigned int map;

	size = MIN(size, LONGEST);
	memcpy(padded, bytes, size);
	while (among(padded[length], "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"))
		length++;
	length += (padded[length] & 0xf0) == 0x40;
	escape = read_escape(padded + length, &map);
	if (!escape)
		return 0;
	length += escape;
	opcode = padded[length++];
	if (map != MAP_0F || opcode != VZERO)
		length += operand_length(padded + length);
	length += map == MAP_0F3A ||
		  (map == MAP_0F && among(opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"));
	return length <= size ? length : 0;
}
