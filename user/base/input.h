/* SPDX-License-Identifier: GPL-2.0 */
/* The whole content of a file, pipe or device, unpacked if it is gzip, xz or zstd. */
#ifndef KPROF_BASE_INPUT_H
#define KPROF_BASE_INPUT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Limits on the size, both packed and unpacked. A plain ELF file is mapped, and has none. */
#define INPUT_MAX_MIB 256
#define INPUT_MAX_ELF_MIB 768

/* The data is private and writable. Unless it is an ELF file, a NUL follows it. */
struct input {
	char *data;
	size_t size;
	size_t capacity; /* bytes allocated, or 0 */
	size_t mapped; /* bytes mapped, or 0 */
};

/* The path "-" is standard input. On failure there is nothing to free. */
struct error *input_read(struct input *input, const char *path) MUST_CHECK;

/* The descriptor stays open. The name is for messages. */
struct error *input_read_fd(struct input *input, int fd, const char *name) MUST_CHECK;

/* Opens what input_read() would read. The caller closes *fd. */
struct error *input_open(const char *path, int *fd) MUST_CHECK;

/* What messages call that path. */
const char *input_name(const char *path);

bool input_is_elf(const struct input *input);
void input_free(struct input *input);

/* For what fills an input: makes *room, at least 1, bytes free at data + size, within the limit. */
struct error *input_make_room(struct input *input, size_t *room) MUST_CHECK;

#endif
