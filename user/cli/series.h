/* SPDX-License-Identifier: GPL-2.0 */
/* The files that kprof record --every writes: BASE.TIMESTAMP, which sort by age. */
#ifndef KPROF_CLI_SERIES_H
#define KPROF_CLI_SERIES_H

#include <stdint.h>

/* The name of one that begins now. The caller frees it. */
char *series_path(const char *base);

/* Removes the oldest, earlier recordings' too, until all fit in that room. current always stays. */
void series_prune(const char *base, const char *current, uint64_t bytes);

#endif
