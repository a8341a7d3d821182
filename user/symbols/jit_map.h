/* SPDX-License-Identifier: GPL-2.0 */
/* The list of generated code that a JIT writes for profilers: "START SIZE NAME" lines. */
#ifndef KPROF_SYMBOLS_JIT_MAP_H
#define KPROF_SYMBOLS_JIT_MAP_H

#include "base/error.h"
#include "base/intern.h"
#include "symbols/ranges.h"

/* Takes the descriptor over. Gives finished ranges, whose names are kept in names. */
struct error *jit_map_read(struct ranges *code, struct intern *names, int fd) MUST_CHECK;

/* Whether code of another name was at that address too. A map does not say which came when. */
bool jit_map_is_ambiguous(const struct ranges *code, const struct range *found, uint64_t address);

#endif
