/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file of a recording that is still going on. Each write appends a segment with what has
 * changed, so its cost does not grow with the recording. pprof reads the segments as one profile.
 */
#ifndef KPROF_FORMAT_CHECKPOINT_H
#define KPROF_FORMAT_CHECKPOINT_H

#include <sys/stat.h>

#include "format/encoder.h"

/* A zeroed one has written nothing. */
struct checkpoint {
	struct encoder encoder;
	VEC(uint32_t) images, locations; /* that need an amendment */
	struct stat file; /* as the last write left it */
};

/* These two say that something has changed in place since the last write. */
void checkpoint_amend_note(struct checkpoint *checkpoint, uint32_t image);
void checkpoint_amend_symbol(struct checkpoint *checkpoint, uint32_t location);

/* The builder must be the same each time. A failure leaves the file as the last write did. */
struct error *checkpoint_write(struct checkpoint *checkpoint, struct builder *builder,
			       const char *path) MUST_CHECK;

/* Frees it. The next write replaces the file, and may be of another builder. */
void checkpoint_reset(struct checkpoint *checkpoint);

#endif
