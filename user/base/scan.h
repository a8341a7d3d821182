/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Scans text eight bytes at a time, for parsers whose speed matters. Each
 * function reads nothing at or past limit, and returns where it stopped.
 */
#ifndef KPROF_BASE_SCAN_H
#define KPROF_BASE_SCAN_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(value) (0x0101010101010101ULL * (value))

/* The first byte comes lowest. Bytes past the limit read as 0. */
static inline uint64_t scan_load(const char *at, const char *limit)
{
	uint64_t bytes = 0;

	if (__builtin_expect(limit - at >= 8, 1)) {
		memcpy(&bytes, at, 8);
		return le64toh(bytes);
	}
	while (limit > at)
		bytes = bytes << 8 | (unsigned char)*--limit;
	return bytes;
}

/* Sets the top bit of each byte from low to high, which are ASCII, and no other bit. */
static inline uint64_t scan_between(uint64_t bytes, unsigned int low, unsigned int high)
{
	uint64_t ascii = bytes & EACH_BYTE(0x7f);

	return (ascii + EACH_BYTE(0x80 - low)) & ~(ascii + EACH_BYTE(0x7f - high)) & ~bytes &
	       EACH_BYTE(0x80);
}

/* How many bytes at the start have their top bit set. */
static inline unsigned int scan_count(uint64_t matches)
{
	uint64_t others = ~matches & EACH_BYTE(0x80);

	return others ? __builtin_ctzll(others) / 8 : 8;
}

/* Skips printable ASCII other than the space. */
static inline const char *scan_word(const char *at, const char *limit)
{
	unsigned int count;

	while ((count = scan_count(scan_between(scan_load(at, limit), '!', '~'))) == 8)
		at += 8;
	return at + count;
}

/* Reads hex digits of either case. *value gets the last 16 of them. */
static inline const char *scan_hex(const char *at, const char *limit, uint64_t *value)
{
	for (*value = 0;; at += 8) {
		uint64_t bytes = scan_load(at, limit), digits;
		uint64_t letters = scan_between(bytes | EACH_BYTE(0x20), 'a', 'f');
		unsigned int count = scan_count(letters | scan_between(bytes, '0', '9'));

		if (!count)
			return at;
		/* Join the digits into pairs, the pairs into fours, and the fours. */
		digits = (bytes & EACH_BYTE(0x0f)) + 9 * (letters >> 7);
		digits = (digits << 4 | digits >> 8) & 0x00ff00ff00ff00ffULL;
		digits = (digits << 8 | digits >> 16) & 0x0000ffff0000ffffULL;
		digits = (digits << 16 | digits >> 32) & 0xffffffff;
		*value = *value << 4 * count | digits >> 4 * (8 - count);
		if (count < 8 || (limit - at > 8 && at[8] == ' '))
			return at + count;
	}
}

#endif
