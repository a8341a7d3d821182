/* SPDX-License-Identifier: GPL-2.0 */
/* The ELF files under a search path. */
#ifndef KPROF_SYMBOLS_CATALOG_H
#define KPROF_SYMBOLS_CATALOG_H

#include <stdbool.h>

#include "base/vec.h"

struct catalog_file {
	char *path;
	char *build_id; /* or NULL: it has none, or is a module that was not looked into */
};

struct catalog {
	char *root;
	bool by_name;
	VEC(struct catalog_file) files;
	struct catalog *next;
};

/*
 * root is a file, or a folder to search recursively. It is walked once in the life of
 * the process, so check each file again on opening it. For one thread only.
 */
const struct catalog *catalog_of(const char *root);

/* The same for a kernel's installed modules. There are thousands, so none is opened. */
const struct catalog *catalog_of_modules(const char *root);

#endif
