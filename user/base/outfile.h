/* SPDX-License-Identifier: GPL-2.0 */
/* Output files. They hold kernel details, so only their owner may read them. */
#ifndef KPROF_BASE_OUTFILE_H
#define KPROF_BASE_OUTFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "base/error.h"

struct contents {
	const void *data;
	size_t size;
	bool binary; /* so a terminal is refused */
};

/*
 * Replaces a regular file, or makes a new one, atomically and with mode 0600. A failure
 * leaves the old one as it was. Anything else, such as a pipe or "-", is written in place.
 */
struct error *outfile_write(const char *path, const struct contents *bytes) MUST_CHECK;

/* The descriptor stays open. The name is for messages. */
struct error *outfile_write_fd(int fd, const char *name, const struct contents *bytes) MUST_CHECK;

/* Whether outfile_write() replaces, and so may be called more than once. */
bool outfile_can_replace(const char *path);

/* Whether outfile_write() of binary contents is likely to work. Changes nothing. */
struct error *outfile_check_binary(const char *path) MUST_CHECK;

/* Adds to the file, if it is still the expected one and of that size. Else the code is ESTALE. */
struct error *outfile_append(const char *path, const struct stat *expected,
			     const struct contents *bytes) MUST_CHECK;

#endif
