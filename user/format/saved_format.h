/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the writer and the reader of saved profiles share. Both take the fields of
 * the outermost message one at a time, so that it is never in memory as a tree.
 */
#ifndef KPROF_FORMAT_SAVED_FORMAT_H
#define KPROF_FORMAT_SAVED_FORMAT_H

#include "base/error.h"
#include "profile/limits.h"
#include "profile/profile.h"
#include "format/saved.pb-c.h"

/* Goes up only if an older reader, which skips the fields that it does not know, would err. */
#define SAVED_VERSION 1
#define CHECKPOINT_VERSION 2

/* A checkpoint's tables go on growing, so there the IDs of stand-ins and their functions start here. */
#define CHECKPOINT_STAND_INS (UINT32_C(1) << 31)

struct bytes {
	VEC(uint8_t) all;
};

/* The file before compression. The caller frees it, after a failure too. */
struct error *saved_encode(const struct profile *profile, struct bytes *file) MUST_CHECK;

#define GZIP_LEVEL 4

/* One gzip member. comment may be NULL. */
void saved_gzip(const struct bytes *plain, int level, const char *comment, struct bytes *packed);

/* The field of Profile with that name in saved.proto. */
static inline const ProtobufCFieldDescriptor *saved_field(const char *name)
{
	return protobuf_c_message_descriptor_get_field_by_name(&pb__profile__descriptor, name);
}

#endif
