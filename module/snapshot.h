/* SPDX-License-Identifier: GPL-2.0 */
/* A run as the bytes that read() gives. */
#ifndef KPROF_SNAPSHOT_H
#define KPROF_SNAPSHOT_H

#include <linux/types.h>

struct run;

struct snapshot {
	u8 *data; /* the holder frees it with kvfree() */
	size_t size;
};

/* Writes what has been folded. Under the control lock. */
int snapshot_create(struct snapshot *snapshot, const struct run *run);

#endif
