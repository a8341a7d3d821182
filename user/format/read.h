/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The readers. Each fills in a profile fresh from profile_init() and keeps no
 * pointer to the data. The caller frees the profile, after a failure too.
 */
#ifndef KPROF_FORMAT_READ_H
#define KPROF_FORMAT_READ_H

#include "base/error.h"
#include "profile/profile.h"

/* The most counters of a classic profile that may be above zero. */
#define CLASSIC_MAX_HITS (1 << 22)

/* Profile.magic, as it is encoded. No classic profile starts so: its step is a power of two. */
#define SAVED_MAGIC "\xc2\x3e\x05kprof"
#define SAVED_MAGIC_SIZE (sizeof(SAVED_MAGIC) - 1)

enum byte_order {
	BYTE_ORDER_DETECT,
	BYTE_ORDER_NATIVE,
};

/* Tells the format by content. The byte order is for classic profiles; the others state theirs. */
struct error *profile_read(struct profile *profile, const char *data, size_t size,
			   enum byte_order order) MUST_CHECK;

/* These take the data without its gzip. The first is true for a cut file too. */
bool looks_like_saved(const char *data, size_t size);
bool looks_like_pprof(const char *data, size_t size);
struct error *saved_read(struct profile *profile, const char *data, size_t size) MUST_CHECK;

/* True for a cut or mangled snapshot too, so that its reader can say what happened. */
bool looks_like_snapshot(const char *data, size_t size);
struct error *snapshot_read(struct profile *profile, const char *data, size_t size) MUST_CHECK;

/* Until classic_place(), the addresses of the kernel's locations are offsets from _stext. */
struct error *classic_read(struct profile *profile, const char *data, size_t size,
			   enum byte_order order) MUST_CHECK;

/* Fails, and changes nothing, if the counters do not cover just that text. */
struct error *classic_place(struct profile *profile, uint64_t stext, uint64_t etext) MUST_CHECK;

/* These two are for a recording's snapshots, straight from this machine's module. */
bool snapshot_is_continued(const char *data, size_t size);

typedef void record_handler(void *context, const struct kprof_record *record);

/*
 * Adds to the names and tasks of earlier snapshots, and replaces their run and IRQs. The handler
 * gets each record that only KPROF_CONFIG_IDS gives.
 */
struct error *snapshot_read_more(struct profile *profile, const char *data, size_t size,
				 record_handler *on_other, void *context) MUST_CHECK;

#endif
