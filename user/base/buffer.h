/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of an input, and the limits on how many there may be. */
#ifndef KPROF_BASE_BUFFER_H
#define KPROF_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define MIB ((size_t)1 << 20)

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

bool input_is_elf(const struct input *input);
struct error *input_too_large(const struct input *input) MUST_CHECK;
void input_reserve(struct input *input, size_t content);
void input_free(struct input *input);

/* For what fills an input: makes *room, at least 1, bytes free at data + size, within the limit. */
struct error *input_make_room(struct input *input, size_t *room) MUST_CHECK;

#endif
