/* SPDX-License-Identifier: GPL-2.0 */
/* The whole content of a file, pipe or device, unpacked if it is gzip, xz or zstd. */
#ifndef KPROF_BASE_INPUT_H
#define KPROF_BASE_INPUT_H

#include "base/buffer.h"

/* The path "-" is standard input. On failure there is nothing to free. */
struct error *input_read(struct input *input, const char *path) MUST_CHECK;

/* The descriptor stays open. The name is for messages. */
struct error *input_read_fd(struct input *input, int fd, const char *name) MUST_CHECK;

/* Reads raw bytes, with no NUL, into an input that is zeroed or from an earlier call. */
struct error *input_refill(struct input *input, int fd, const char *name) MUST_CHECK;

/* Opens what input_read() would read. The caller closes *fd. */
struct error *input_open(const char *path, int *fd) MUST_CHECK;

/* What messages call that path. */
const char *input_name(const char *path);

#endif
