/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions of a profile's function, for x86-64 and arm64 on any host. */
#ifndef KPROF_SYMBOLS_DISASSEMBLE_H
#define KPROF_SYMBOLS_DISASSEMBLE_H

#include "symbols/object.h"

struct instruction {
	uint64_t address; /* in the same terms as location.address */
	uint64_t target; /* of a branch that could not be named, in the terms of its file; or 0 */
	uint32_t size;
	char text[128]; /* has names from the file, so it is not safe for a terminal */
};

typedef VEC(struct instruction) instruction_list;

/* Fails, and says what to install, if this build has no disassembler. */
struct error *disassembler_check(void) MUST_CHECK;

/*
 * Sets *out to the instructions, in order and with no gaps, from the profile, or else from a
 * file that is shown to be of the profiled build. map is the -m file, or NULL. The caller frees the list, which is
 * empty after a failure.
 */
struct error *disassemble_function(const struct profile *profile, uint32_t function,
				   const char *map, const struct debug_search *search,
				   instruction_list *out) MUST_CHECK;

#endif
