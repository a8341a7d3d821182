/* SPDX-License-Identifier: GPL-2.0 */
/* The saved profile: gzipped pprof, with kprof's own data in fields numbered from 1000. */
#ifndef KPROF_FORMAT_SAVED_H
#define KPROF_FORMAT_SAVED_H

#include "base/error.h"
#include "profile/profile.h"

/* Writes the whole file to a descriptor, which stays open. The name is for messages. */
struct error *saved_write(const struct profile *profile, int fd, const char *name) MUST_CHECK;

/*
 * Replaces a regular file, or makes a new one, atomically and with mode 0600. A failure
 * leaves the old one as it was. Anything else, such as a pipe or "-", is written in place.
 */
struct error *saved_write_path(const struct profile *profile, const char *path) MUST_CHECK;

/* Whether saved_write_path() replaces, and so may be called more than once. */
bool saved_can_replace(const char *path);

/* Whether saved_write_path() is likely to work. Changes nothing. */
struct error *saved_check_path(const char *path) MUST_CHECK;

#endif
