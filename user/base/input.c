// SPDX-License-Identifier: GPL-2.0
/* Reads whole files, within limits. */
#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/unpack.h"

#define SMALLEST_MAPPED (256 * 1024)

static struct error *read_to_end(struct input *input, int fd, const char *name)
{
	for (;;) {
		struct error *err;
		ssize_t got;
		size_t room;

		err = input_make_room(input, &room);
		if (err)
			return error_prefix(err, name);
		got = read(fd, input->data + input->size, room);
		if (got > 0)
			input->size += got;
		else if (!got)
			return NULL;
		else if (errno != EINTR)
			return error_from_errno(errno, "read", name);
	}
}

/*
 * Copying a map costs more than parsing it, and most of a vmlinux is debug
 * information that naming never touches.
 */
static void map_file(struct input *input, int fd, uint64_t size)
{
	void *data;

	if (size < SMALLEST_MAPPED || size != (size_t)size)
		return;
	data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
	if (data == MAP_FAILED)
		return;
	*input = (struct input){ .data = data, .size = size, .mapped = size };

	/* The NUL needs room in the last page. */
	if (!input_is_elf(input) && size % getpagesize() == 0)
		input_free(input);
}

static struct error *read_raw(struct input *input, int fd, const char *name)
{
	struct stat st;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode) || !st.st_size || lseek(fd, 0, SEEK_CUR))
		return read_to_end(input, fd, name);

	map_file(input, fd, st.st_size);
	if (!input_is_elf(input) && (uint64_t)st.st_size > INPUT_MAX_MIB * MIB)
		return error_prefix(input_too_large(input), name);
	if (input->mapped)
		return NULL;
	input_reserve(input, st.st_size);
	return read_to_end(input, fd, name);
}

struct error *input_read_fd(struct input *input, int fd, const char *name)
{
	struct error *err;

	*input = (struct input){};
	err = read_raw(input, fd, name) ?: error_prefix(unpack(input), name);
	if (err)
		input_free(input);
	else if (!input_is_elf(input))
		input->data[input->size] = '\0';
	return err;
}

struct error *input_refill(struct input *input, int fd, const char *name)
{
	input->size = 0;
	return read_to_end(input, fd, name);
}

const char *input_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

struct error *input_open(const char *path, int *fd)
{
	if (!strcmp(path, "-"))
		*fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	else
		*fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	return *fd < 0 ? error_from_errno(errno, "open", input_name(path)) : NULL;
}

struct error *input_read(struct input *input, const char *path)
{
	struct error *err;
	int fd;

	*input = (struct input){};
	err = input_open(path, &fd);
	if (err)
		return err;
	err = input_read_fd(input, fd, input_name(path));
	close(fd);
	return err;
}
