/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that encode a saved profile's tables share. */
#ifndef KPROF_FORMAT_ENCODER_H
#define KPROF_FORMAT_ENCODER_H

#include "format/saved_format.h"
#include "format/wire.h"
#include "profile/builder.h"

struct task_texts {
	uint32_t process, thread;
	uint32_t cgroup; /* 0 for the root, which gets no label */
};

struct encoder {
	const struct profile *profile;
	/* The string table goes straight to the file, to come before all that refers to it. */
	struct bytes *file;
	struct bytes body;
	const ProtobufCFieldDescriptor *field; /* of the table being written */
	const ProtobufCFieldDescriptor *string_field;
	struct intern texts;
	struct intern source_functions; /* pairs of texts: the name and the file */
	struct arena arena;
	VEC(struct task_texts) task_texts; /* which would otherwise be looked up for each sample */

	bool has_waits, has_locks; /* as columns of values */

	/* For a checkpoint, which has no source lines, and which each segment adds to. */
	const struct builder *builder; /* NULL for a whole file */
	VEC(uint32_t) first_sample; /* the number in the file of each entry of profile.samples */
	uint32_t nr_samples; /* in the file */
	size_t images, functions, locations, links; /* that have been written */
	uint64_t written, samples; /* bytes and counts in earlier segments */
	uint64_t repeated; /* bytes that only add to earlier entries, or replace them */
};

/* Adds what has not been written yet to encoder.file. Amendments can be put in the body first. */
struct error *encode_segment(struct encoder *encoder) MUST_CHECK;
void encoder_free(struct encoder *encoder);

/* A cursor at the end, with room for that many fields. bytes_end_at() keeps what it wrote. */
static inline uint8_t *bytes_room(struct bytes *out, size_t fields)
{
	return vec_reserve(&out->all, out->all.count + fields * WIRE_FIELD_BYTES) + out->all.count;
}

static inline void bytes_end_at(struct bytes *out, const uint8_t *at)
{
	out->all.count = at - out->all.items;
}

void put_bytes(struct bytes *out, const void *bytes, size_t size);

/* As an entry of that field of Profile. With no field, the message is itself part of a Profile. */
void put_message(struct bytes *out, const ProtobufCFieldDescriptor *field,
		 const ProtobufCMessage *message);

/* As an entry of the table being written. */
void put_entry(struct encoder *encoder, const ProtobufCMessage *message);

/* The string's index in the string table. */
uint32_t encoder_text(struct encoder *encoder, const char *string);

/* The location that stands in for an empty stack. */
static inline uint32_t stand_in_id(const struct encoder *encoder, enum stand_in stand_in)
{
	return (encoder->builder ? CHECKPOINT_STAND_INS : encoder->profile->locations.count + 1) +
	       stand_in;
}

/* In saved_code.c. */
void put_functions(struct encoder *encoder);
void put_locations(struct encoder *encoder);

/* In saved_slices.c. */
void put_slices(struct encoder *encoder);

/* In saved_samples.c. */
void put_sample_types(struct encoder *encoder);
void put_period_and_time(struct encoder *encoder);
void put_samples(struct encoder *encoder);
void put_offsets(struct encoder *encoder);

#endif
