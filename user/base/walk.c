// SPDX-License-Identifier: GPL-2.0
/*
 * A walk with scandir(). On a 32-bit machine, the fts functions of glibc 2.36 take a folder for
 * empty if its file system gives 64-bit inode numbers or offsets.
 */
#include "base/walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"

struct walk {
	void (*visit)(const char *path, void *context);
	void (*unreadable)(const char *path, int code);
	void *context;
};

static int is_child(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static void walk_path(const struct walk *walk, const char *path, bool follow)
{
	struct dirent **children = NULL;
	struct stat status;
	int count;

	if (follow ? stat(path, &status) : lstat(path, &status))
		return;
	if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
		walk->visit(path, walk->context);
	if (!S_ISDIR(status.st_mode))
		return;

	count = scandir(path, &children, is_child, compare_names);
	if (count < 0 && errno == ENOMEM)
		out_of_memory();
	if (count < 0 && walk->unreadable)
		walk->unreadable(path, errno);
	for (int i = 0; i < count; i++) {
		char *child = xasprintf("%s%s%s", path, ends_with(path, "/") ? "" : "/",
					children[i]->d_name);

		walk_path(walk, child, false);
		free(child);
		free(children[i]);
	}
	free(children);
}

void walk_files(const char *root, void (*visit)(const char *path, void *context),
		void (*unreadable)(const char *path, int code), void *context)
{
	walk_path(&(struct walk){ visit, unreadable, context }, root, true);
}
