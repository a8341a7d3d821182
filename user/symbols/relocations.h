/* SPDX-License-Identifier: GPL-2.0 */
/* Names for what a module's code refers to. The caller frees each string. */
#ifndef KPROF_SYMBOLS_RELOCATIONS_H
#define KPROF_SYMBOLS_RELOCATIONS_H

#include <stdint.h>

#include "symbols/binary.h"

/* NAME, NAME+0x10 or NAME-0x10. */
char *name_with_offset(const char *name, int64_t offset);

/* By the symbol that holds the offset, or else by the section, whose index must be valid. */
char *name_in_section(const struct binary *module, size_t section, uint64_t offset);

/* What the loader makes the instruction at that offset refer to, or NULL if it is left alone. */
char *relocation_target(const struct binary *module, size_t section, uint64_t offset, size_t size);

#endif
