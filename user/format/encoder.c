// SPDX-License-Identifier: GPL-2.0
/* Appends messages and strings to a saved profile. */
#include "format/encoder.h"

#include "base/text.h"

void put_bytes(struct bytes *out, const void *bytes, size_t size)
{
	vec_append(&out->all, bytes, size);
}

static void put_key(struct bytes *out, const ProtobufCFieldDescriptor *field, size_t size)
{
	bytes_end_at(out, wire_varint(wire_open(bytes_room(out, 2), field->id) - 1, size));
}

void put_message(struct bytes *out, const ProtobufCFieldDescriptor *field,
		 const ProtobufCMessage *message)
{
	size_t size = protobuf_c_message_get_packed_size(message);

	if (field)
		put_key(out, field, size);
	vec_reserve(&out->all, out->all.count + size + 1);
	out->all.count += protobuf_c_message_pack(message, out->all.items + out->all.count);
}

void put_entry(struct encoder *encoder, const ProtobufCMessage *message)
{
	put_message(&encoder->body, encoder->field, message);
}

static bool is_plain(const char *string)
{
	while (*string >= ' ' && *string <= '~')
		string++;
	return !*string;
}

static void put_string(struct encoder *encoder, const char *string)
{
	char *safe = is_plain(string) ? NULL : safe_text(string);
	const char *shown = safe ?: string;

	put_key(encoder->file, encoder->string_field, strlen(shown));
	put_bytes(encoder->file, shown, strlen(shown));
	if (safe && strcmp(safe, string)) {
		Pb__RawString raw = PB__RAW_STRING__INIT;

		raw.bytes = (ProtobufCBinaryData){ strlen(string), (uint8_t *)string };
		put_message(encoder->file, saved_field("raw_string"), &raw.base);
	}
	free(safe);
}

uint32_t encoder_text(struct encoder *encoder, const char *string)
{
	size_t known = encoder->texts.keys.count;
	uint32_t index;

	if (known && !*string)
		return 0;
	index = intern_bytes(&encoder->texts, string, strlen(string));
	if (index == known)
		put_string(encoder, string);
	return index;
}
