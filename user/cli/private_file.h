/* SPDX-License-Identifier: GPL-2.0 */
/* A stream that becomes a file of mode 0600, but only once it is whole. */
#ifndef KPROF_CLI_PRIVATE_FILE_H
#define KPROF_CLI_PRIVATE_FILE_H

#include <stdio.h>

#include "base/error.h"

struct private_file {
	FILE *stream;
	char *data;
	size_t size;
};

/* Gives the stream. The struct must not move until it is closed. */
FILE *private_file_open(struct private_file *file);

/*
 * Closes the stream. If err is NULL, what it holds replaces the file at path, or goes to
 * standard output for "-". Otherwise the path is left alone, and err is returned.
 */
struct error *private_file_close(struct private_file *file, const char *path,
				 struct error *err) MUST_CHECK;

#endif
