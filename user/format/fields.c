// SPDX-License-Identifier: GPL-2.0
/* Decodes protobuf's keys and lengths. It trusts none of them. */
#include "format/fields.h"

static enum step take_varint(struct cursor *cursor, uint64_t *value)
{
	*value = 0;
	for (int shift = 0; shift < 64; shift += 7) {
		if (cursor->at == cursor->end)
			return STEP_CUT;
		*value |= (uint64_t)(*cursor->at & 0x7f) << shift;
		if (*cursor->at++ < 0x80)
			return STEP_OK;
	}
	return STEP_BAD;
}

enum step take_bytes(struct cursor *cursor, uint64_t size)
{
	if (size > (size_t)(cursor->end - cursor->at))
		return STEP_CUT;
	cursor->at += size;
	return STEP_OK;
}

enum step take_field(struct cursor *cursor, struct field *field)
{
	uint64_t key, size;
	enum step step = take_varint(cursor, &key);

	*field = (struct field){ .number = key >> 3 };
	if (step || !field->number)
		return step ?: STEP_BAD;
	switch (key & 7) {
	case PROTOBUF_C_WIRE_TYPE_VARINT:
		return take_varint(cursor, &field->value);
	case PROTOBUF_C_WIRE_TYPE_32BIT:
		return take_bytes(cursor, 4);
	case PROTOBUF_C_WIRE_TYPE_64BIT:
		return take_bytes(cursor, 8);
	case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
		step = take_varint(cursor, &size);
		field->bytes = (ProtobufCBinaryData){ size, (uint8_t *)cursor->at };
		return step ?: take_bytes(cursor, size);
	default:
		return STEP_BAD;
	}
}
