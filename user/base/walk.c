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
#include "base/intern.h"

struct walk {
	void (*visit)(const char *path, void *context);
	void (*unreadable)(const char *path, int code);
	void *context;
	struct intern folders; /* the devices and inodes of those that have been listed */
};

static int is_child(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

/* /lib/modules has the first two, to the whole source tree. */
static bool leads_astray(const char *link)
{
	char *target = realpath(link, NULL),
	     *parent = xasprintf("%.*s", (int)(last_component(link) - link), link);
	char *here = realpath(parent, NULL);
	bool astray = ends_with(link, "/build") || ends_with(link, "/source") || !target || !here ||
		      !strcmp(target, "/") ||
		      (starts_with(here, target) && here[strlen(target)] == '/');

	free(target);
	free(parent);
	free(here);
	return astray;
}

static bool is_new_folder(struct walk *walk, const struct stat *status)
{
	size_t known = walk->folders.keys.count;

	return intern_bytes(&walk->folders, (uint64_t[]){ status->st_dev, status->st_ino },
			    2 * sizeof(uint64_t)) == known;
}

static void walk_path(struct walk *walk, const char *path, bool is_root)
{
	struct dirent **children = NULL;
	struct stat status;
	bool linked;
	int count;

	if (lstat(path, &status))
		return;
	linked = S_ISLNK(status.st_mode) && !is_root;
	if (S_ISLNK(status.st_mode) && stat(path, &status) && is_root)
		return;
	if (S_ISREG(status.st_mode) || (linked && !S_ISDIR(status.st_mode)))
		walk->visit(path, walk->context);
	if (!S_ISDIR(status.st_mode) || (linked && leads_astray(path)) ||
	    !is_new_folder(walk, &status))
		return;

	count = scandir(path, &children, is_child, compare_names);
	if (count < 0 && errno == ENOMEM)
		out_of_memory();
	if (count < 0 && walk->unreadable)
		walk->unreadable(path, errno);
	for (int i = 0; i < count; i++) {
		char *child = xasprintf("%s%s%s", path, ends_with(path, "/") ? "" : "/",
					children[i]->d_name);

		if (children[i]->d_type == DT_REG)
			walk->visit(child, walk->context);
		else
			walk_path(walk, child, false);
		free(child);
		free(children[i]);
	}
	free(children);
}

void walk_files(const char *root, void (*visit)(const char *path, void *context),
		void (*unreadable)(const char *path, int code), void *context)
{
	struct walk walk = { visit, unreadable, context, {} };

	walk_path(&walk, root, true);
	intern_free(&walk.folders);
}
