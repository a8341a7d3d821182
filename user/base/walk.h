/* SPDX-License-Identifier: GPL-2.0 */
/* Visits the files under a folder. */
#ifndef KPROF_BASE_WALK_H
#define KPROF_BASE_WALK_H

/*
 * Calls visit for each regular file and each link to one, in order of name, or for the root alone
 * if it is a file. It follows links to folders, except "build", "source" and those that lead up.
 * unreadable, which may be NULL, hears of each folder that cannot be listed, with its errno value.
 */
void walk_files(const char *root, void (*visit)(const char *path, void *context),
		void (*unreadable)(const char *path, int code), void *context);

#endif
