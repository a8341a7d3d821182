/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Protobuf's encoding of numbers, for the tables that a recorder writes again at each
 * checkpoint: protobuf-c takes ten times as long over a small message. Each function writes
 * at a cursor, where the caller has made room, and returns the cursor's next place.
 */
#ifndef KPROF_FORMAT_WIRE_H
#define KPROF_FORMAT_WIRE_H

#include <stdint.h>
#include <string.h>

#include <protobuf-c/protobuf-c.h>

/* The most bytes that a number takes, with its field's key; or that open a nested message. */
#define WIRE_FIELD_BYTES 16

static inline uint8_t *wire_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

/* A zero is left out, as in proto3. */
static inline uint8_t *wire_number(uint8_t *at, uint32_t field, uint64_t value)
{
	return value ? wire_varint(wire_varint(at, field << 3), value) : at;
}

/* Begins a nested message or a packed list. Give what it returns to wire_close() as body. */
static inline uint8_t *wire_open(uint8_t *at, uint32_t field)
{
	return wire_varint(at, field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) + 1;
}

static inline uint8_t *wire_close(uint8_t *body, uint8_t *end)
{
	size_t size = end - body, more = 0;

	while (size >> 7 * (more + 1))
		more++;
	if (more)
		memmove(body + more, body, size);
	return wire_varint(body - 1, size) + size;
}

#endif
