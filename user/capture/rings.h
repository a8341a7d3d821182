/* SPDX-License-Identifier: GPL-2.0 */
/* The reader's end of the module's rings of stack copies. */
#ifndef KPROF_CAPTURE_RINGS_H
#define KPROF_CAPTURE_RINGS_H

#include "capture/device.h"

/* A zeroed one has none. */
struct rings {
	struct kprof_ring *shared; /* the start of the mapping */
	const char *data;
	size_t bytes; /* of the mapping */
	uint32_t count, ring_bytes;
	uint32_t *marks;
};

typedef void copy_handler(void *context, const struct kprof_copy *copy);

struct error *rings_open(struct rings *rings, int device) MUST_CHECK;
void rings_close(struct rings *rings);

/* Notes how far each has been written. */
void rings_mark(struct rings *rings);

/* Passes on the copies up to the marks, and gives their room back. */
void rings_read(struct rings *rings, copy_handler *handler, void *context);

#endif
