/* SPDX-License-Identifier: GPL-2.0 */
/* Steps through the fields of a protobuf message, without unpacking what they hold. */
#ifndef KPROF_FORMAT_FIELDS_H
#define KPROF_FORMAT_FIELDS_H

#include <stdint.h>

#include <protobuf-c/protobuf-c.h>

struct cursor {
	const uint8_t *at, *end;
};

struct field {
	uint64_t number;
	uint64_t value; /* of a varint */
	ProtobufCBinaryData bytes; /* data is NULL unless the field has a length */
};

enum step {
	STEP_OK,
	STEP_CUT,
	STEP_BAD
};

enum step take_bytes(struct cursor *cursor, uint64_t size);
enum step take_field(struct cursor *cursor, struct field *field);

#endif
