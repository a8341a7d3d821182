// SPDX-License-Identifier: GPL-2.0
/* Takes a saved profile apart into its entries. It trusts no length. */
#include <string.h>

#include "base/alloc.h"
#include "format/decoder.h"
#include "format/fields.h"
#include "format/read.h"
#include "profile/cuts.h"
#include "profile/offsets.h"

/* Little enough that unpacked entries stay in the cache. */
#define ARENA_REUSE (32 << 10)

static void *take_memory(void *data, size_t size)
{
	struct reader *reader = data;

	size = arena_size(size);
	if (!has_room(reader, size))
		return NULL;
	reader->arena_used += size;
	return arena_alloc(&reader->arena, size);
}

static void keep_memory(UNUSED void *data, UNUSED void *memory)
{
}

static void read_entry(struct reader *reader, const struct saved_table *table,
		       const ProtobufCMessageDescriptor *type, const ProtobufCBinaryData *bytes)
{
	ProtobufCAllocator allocator = { take_memory, keep_memory, reader };
	const void *entry = bytes;

	if (!check(reader, bytes->data, "an entry of the wrong type"))
		return;
	if (reader->arena_used > ARENA_REUSE) {
		arena_free(&reader->arena);
		reader->arena_used = 0;
	}
	if (type)
		entry = protobuf_c_message_unpack(type, &allocator, bytes->len, bytes->data);
	if (check(reader, entry, "an entry that cannot be decoded") &&
	    afford(reader, 1, table->memory))
		table->read(reader, entry);
}

static struct error *cut_short(size_t size)
{
	return error_new("the profile is cut short, at %zu bytes; copy it again, whole", size);
}

static struct error *damaged(const struct reader *reader)
{
	return error_new("the profile is damaged at byte %zu (%s); copy it again, in binary mode",
			 reader->offset, reader->fault);
}

static struct error *read_tables(struct reader *reader, const uint8_t *data, struct cursor *cursor)
{
	const ProtobufCFieldDescriptor *known[NR_SAVED_TABLES];

	for (size_t i = 0; i < NR_SAVED_TABLES; i++)
		known[i] = saved_field(saved_tables[i].field);
	while (!reader->fault &&
	       (!reader->has_end || (reader->is_checkpoint && cursor->at != cursor->end))) {
		struct field field;
		enum step step;
		size_t i = 0;

		reader->has_end = false;
		reader->offset = cursor->at - data;
		step = take_field(cursor, &field);
		if (step == STEP_CUT)
			return cut_short(cursor->end - data);
		while (i < NR_SAVED_TABLES && known[i]->id != field.number)
			i++;
		if (check(reader, !step, "a field that cannot be decoded") && i < NR_SAVED_TABLES)
			read_entry(reader, &saved_tables[i], known[i]->descriptor, &field.bytes);
	}
	if (reader->fault)
		return reader->refusal ? reader->refusal() : damaged(reader);
	if (cursor->at != cursor->end)
		return error_new(
			"other data follows the profile; join profiles with 'kprof merge'");
	return NULL;
}

static struct error *read_version(struct reader *reader, struct cursor *cursor, size_t size)
{
	struct field field;
	enum step step = take_bytes(cursor, SAVED_MAGIC_SIZE) ?: take_field(cursor, &field);

	if (step == STEP_CUT)
		return cut_short(size);
	if (!check(reader, !step && field.number == saved_field("version")->id && field.value,
		   "no version"))
		return damaged(reader);
	reader->is_checkpoint = field.value == CHECKPOINT_VERSION;
	if (field.value > CHECKPOINT_VERSION)
		return error_new(
			"the profile has format version %llu, and this command reads up to %d; use a newer kprof",
			(unsigned long long)field.value, CHECKPOINT_VERSION);
	return NULL;
}

/* In either byte order, the step of a classic profile gives a field the number 0. */
bool looks_like_pprof(const char *data, size_t size)
{
	struct cursor cursor = { (const uint8_t *)data, (const uint8_t *)data + size };
	uint32_t strings = saved_field("string_table")->id;
	bool has_empty_string = false;
	struct field field;

	while (cursor.at != cursor.end) {
		if (take_field(&cursor, &field))
			return false;
		has_empty_string |= field.number == strings && field.bytes.data && !field.bytes.len;
	}
	return has_empty_string;
}

struct error *saved_read(struct profile *profile, const char *data, size_t size)
{
	struct cursor cursor = { (const uint8_t *)data, (const uint8_t *)data + size };
	struct reader reader = { .profile = profile };
	struct error *err = read_version(&reader, &cursor, size);

	profile->format = FORMAT_SAVED;
	if (!err)
		err = read_tables(&reader, (const uint8_t *)data, &cursor);
	if (!err) {
		profile_apply_offsets(profile);
		profile_find_roots(profile);
	}
	arena_free(&reader.arena);
	vec_free(&reader.texts);
	vec_free(&reader.source_functions);
	return err;
}
