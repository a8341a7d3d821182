/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share. A target is a file fuzz_NAME.c, and seed_NAME in seeds.bash. */
#ifndef KPROF_FUZZ_H
#define KPROF_FUZZ_H

#include <stdio.h>
#include <string.h>

#include "analysis/query.h"
#include "base/alloc.h"
#include "base/error.h"
#include "profile/profile.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A broken promise is a finding, as a crash is. */
void finding(const char *what) __attribute__((noreturn));
#define require(condition) ((condition) ? (void)0 : finding(#condition))

/* Frees the error, which must name a remedy. Returns whether there was none. */
bool accepted(struct error *err);
void must_succeed(struct error *err);

/* Takes all output. */
extern FILE *sink;

/* The path of a file in memory with that content, until the next call. */
const char *as_file(const void *data, size_t size);

/* A copy with a NUL after it and not a byte more, for ASan to guard. The caller frees it. */
char *as_string(const void *data, size_t size);

/* It fits the anchors of some seeds. */
#define SMALL_MAP "1000 T _stext\n1020 T alpha\n1030 T __pfx_beta\n1040 T beta\n1100 T _etext\n"

/*
 * Does with a profile what the commands do: saves it and reads it back, names it, and prints
 * its views. map is the text of a map, which is left out if it does not fit.
 */
void exercise_profile(struct profile *profile, const char *map);

#endif
