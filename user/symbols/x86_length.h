/* SPDX-License-Identifier: GPL-2.0 */
/* The length of an x86-64 instruction that is newer than the disassembler. */
#ifndef KPROF_SYMBOLS_X86_LENGTH_H
#define KPROF_SYMBOLS_X86_LENGTH_H

#include <stddef.h>
#include <stdint.h>

/* For VEX and EVEX, and the 0f opcodes that extensions use. 0 for others, or if it is cut short. */
size_t x86_extension_length(const uint8_t *bytes, size_t size);

#endif
