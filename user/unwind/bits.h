/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of little-endian words, as ARM's code and tables have them. */
#ifndef KPROF_UNWIND_BITS_H
#define KPROF_UNWIND_BITS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t word_at(const uint8_t *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return le32toh(word);
}

static inline uint32_t field(uint32_t word, unsigned int low, unsigned int bits)
{
	return word >> low & ((1U << bits) - 1);
}

static inline int32_t signed_field(uint32_t word, unsigned int low, unsigned int bits)
{
	return (int32_t)(field(word, low, bits) ^ 1U << (bits - 1)) - (1 << (bits - 1));
}

#endif
