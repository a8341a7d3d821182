/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a made-up profile of one run in the formats that only a kernel writes otherwise. */
#ifndef KPROF_BENCH_FORMATS_H
#define KPROF_BENCH_FORMATS_H

#include <stdio.h>

#include "profile/profile.h"

/* As the load-time run would have seen it: with no tasks, stacks or user addresses. */
void write_dump(FILE *out, const struct profile *profile);

/* These two are of the kernel itself. */
void write_classic(FILE *out, const struct profile *profile);
void write_map(FILE *out, const struct profile *profile);

#endif
