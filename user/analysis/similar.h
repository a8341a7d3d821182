/* SPDX-License-Identifier: GPL-2.0 */
/* Suggestions for a function's name that was not found. */
#ifndef KPROF_ANALYSIS_SIMILAR_H
#define KPROF_ANALYSIS_SIMILAR_H

#include "profile/profile.h"

/* A short list of sampled functions like SYMBOL or IMAGE:SYMBOL, or NULL. The caller frees it. */
char *similar_functions(const struct profile *profile, const char *name);

#endif
