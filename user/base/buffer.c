// SPDX-License-Identifier: GPL-2.0
/* Grows an input's bytes, within the limits. */
#include "base/buffer.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"

#define FIRST_CAPACITY (64 * 1024)

bool input_is_elf(const struct input *input)
{
	return input->size >= SELFMAG && !memcmp(input->data, ELFMAG, SELFMAG);
}

struct error *input_too_large(const struct input *input)
{
	if (input_is_elf(input))
		return error_with_code(
			EFBIG,
			"larger than the limit of %d MiB; unpack it to a plain file, which has no limit",
			INPUT_MAX_ELF_MIB);
	return error_with_code(EFBIG,
			       "larger than the limit of %d MiB; check that it is the right file",
			       INPUT_MAX_MIB);
}

/* Two bytes more than the content: one to look for its end with, and one for the NUL. */
void input_reserve(struct input *input, size_t content)
{
	input->capacity = content + 2;
	input->data = xreallocarray(input->data, input->capacity, 1);
}

struct error *input_make_room(struct input *input, size_t *room)
{
	size_t limit = (input_is_elf(input) ? INPUT_MAX_ELF_MIB : INPUT_MAX_MIB) * MIB;

	if (input->size > limit)
		return input_too_large(input);
	if (input->size + 1 >= input->capacity)
		input_reserve(input, MIN(MAX(2 * input->size, FIRST_CAPACITY), limit));
	*room = input->capacity - input->size - 1;
	return NULL;
}

void input_free(struct input *input)
{
	if (input->mapped)
		munmap(input->data, input->mapped);
	else
		free(input->data);
	*input = (struct input){};
}
