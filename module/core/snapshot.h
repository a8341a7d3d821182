/* SPDX-License-Identifier: GPL-2.0 */
/* A run as the bytes that read() gives. */
#ifndef KPROF_CORE_SNAPSHOT_H
#define KPROF_CORE_SNAPSHOT_H

#include "core/state.h"

/* Writes what has been flushed. The caller frees the data with kvfree(). */
int snapshot_create(struct output *snapshot, const struct run *run);

#endif
