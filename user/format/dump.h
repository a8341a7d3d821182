/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that read a snapshot share. */
#ifndef KPROF_FORMAT_DUMP_H
#define KPROF_FORMAT_DUMP_H

#include <byteswap.h>
#include <stddef.h>
#include <string.h>

#include "format/read.h"

struct reader {
	struct profile *profile;
	struct run *run;
	const char *data;
	size_t size;
	bool swap;

	/* The record being read. */
	size_t offset, fixed_size;
	const char *tail;
	size_t tail_size;
	const char *name; /* the tail, interned, in a record that has a name */

	uint32_t kernel, unknown; /* indices of images; the modules follow them */
	uint32_t user; /* the image of user addresses, once there is one */
	const char *empty;
	record_handler *on_other; /* or NULL */
	void *context;
	uint64_t total;
	uint64_t name_bytes;
	bool has_run, has_end;
};

static inline uint64_t load(const struct reader *reader, const char *at, size_t size)
{
	uint16_t u16;
	uint32_t u32;
	uint64_t u64;

	switch (size) {
	case 1:
		return (uint8_t)*at;
	case 2:
		memcpy(&u16, at, sizeof(u16));
		return reader->swap ? bswap_16(u16) : u16;
	case 4:
		memcpy(&u32, at, sizeof(u32));
		return reader->swap ? bswap_32(u32) : u32;
	default:
		memcpy(&u64, at, sizeof(u64));
		return reader->swap ? bswap_64(u64) : u64;
	}
}

/* A field of the struct at the current offset, whose length has been checked. */
#define FIELD(reader, type, member)                                                     \
	load(reader, (reader)->data + (reader)->offset + offsetof(struct type, member), \
	     sizeof(((struct type *)0)->member))

/* One that a later release added, and that reads as 0 in a record from before. */
#define ADDED_FIELD(reader, type, member) \
	(END_OF(type, member) <= (reader)->fixed_size ? FIELD(reader, type, member) : 0)

#define END_OF(type, member) (offsetof(struct type, member) + sizeof(((struct type *)0)->member))

static inline struct error *damaged(const struct reader *reader, const char *what)
{
	return error_new("the dump is damaged at byte %zu (%s); copy it again, in binary mode",
			 reader->offset, what);
}

static inline struct error *too_new(const char *what, uint64_t value)
{
	return error_new(
		"the dump has unknown %s %llu, so it is damaged or from a newer module; use the commands that came with the module",
		what, (unsigned long long)value);
}

/* The one at the reader's offset, all of whose bytes are there. */
struct error *dump_read_record(struct reader *reader, size_t type, size_t size) MUST_CHECK;

#endif
