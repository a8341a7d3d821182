/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/profile, the kernel's built-in profiler. */
#ifndef KPROF_CAPTURE_PROC_PROFILE_H
#define KPROF_CAPTURE_PROC_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define PROC_PROFILE_PATH "/proc/profile"

/* Whether the path is meant as that file, which need not exist. */
bool names_proc_profile(const char *path);

/* Whether an open file is the running kernel's, under whatever name. */
bool is_proc_profile(int fd);

/* flags is O_RDONLY or O_WRONLY. The caller closes *fd. */
struct error *proc_profile_open(int flags, int *fd) MUST_CHECK;

/* Resets the counters, and sets the multiplier too unless that is 0. */
struct error *proc_profile_reset(int fd, uint32_t multiplier) MUST_CHECK;

#endif
