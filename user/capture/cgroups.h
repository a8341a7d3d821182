/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that a recording is narrowed to. They go by path, so one that is made again still counts. */
#ifndef KPROF_CAPTURE_CGROUPS_H
#define KPROF_CAPTURE_CGROUPS_H

#include <stdbool.h>

#include "base/error.h"
#include "base/vec.h"

/* Paths from the root, with no slash at the end. It owns them. */
typedef VEC(char *) cgroup_list;

/* Takes one that exists, by its path from the root or in the mounted file system. */
struct error *cgroups_add(cgroup_list *cgroups, const char *path) MUST_CHECK;
void cgroups_free(cgroup_list *cgroups);

/* Whether that is one of them, or is under one. */
bool cgroups_hold(const cgroup_list *cgroups, const char *path);

#endif
