/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that read a saved profile share. */
#ifndef KPROF_FORMAT_DECODER_H
#define KPROF_FORMAT_DECODER_H

#include "format/saved_format.h"

struct reader {
	struct profile *profile;
	size_t offset; /* of the field being read */
	const char *fault; /* the first thing found wrong with it */
	struct error *(*refusal)(void); /* if that is a limit */
	struct arena arena;
	size_t arena_used;
	uint64_t memory; /* that the profile has taken */

	VEC(const char *) texts;
	VEC(struct source_line) source_functions; /* their IDs follow those of the symbols */
	size_t nr_stand_ins; /* their IDs follow those of the other locations */
	size_t nr_columns;
	uint64_t total;
	uint64_t without_offset; /* of the samples that need one */
	bool has_end;
	bool is_checkpoint; /* so segments may follow, each of which replaces the run and the timings */
};

/* An entry is the field's message, or else a ProtobufCBinaryData. */
struct saved_table {
	const char *field;
	void (*read)(struct reader *reader, const void *entry);
	size_t memory; /* that an entry takes, apart from its lists */
};

#define NR_SAVED_TABLES 19

extern const struct saved_table saved_tables[NR_SAVED_TABLES];

/* Reading stops after an entry with a fault, so what that entry stored is never used. */
static inline bool check(struct reader *reader, bool good, const char *fault)
{
	if (!good && !reader->fault)
		reader->fault = fault;
	return good;
}

static inline bool within_limit(struct reader *reader, bool good, struct error *(*refusal)(void))
{
	if (!good && !reader->fault)
		reader->refusal = refusal;
	return check(reader, good, "past a limit");
}

static inline bool has_room(struct reader *reader, uint64_t size)
{
	return within_limit(reader, size <= PROFILE_MAX_BYTES - reader->memory - reader->arena_used,
			    profile_too_large);
}

/* Counts memory before the profile takes it, since one entry may ask for gigabytes. */
static inline bool afford(struct reader *reader, uint64_t count, size_t size)
{
	if (!has_room(reader, count * size))
		return false;
	reader->memory += count * size;
	return true;
}

#endif
