/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of one function, and names for what they refer to. */
#ifndef KPROF_SYMBOLS_CODE_H
#define KPROF_SYMBOLS_CODE_H

#include "symbols/binary.h"
#include "symbols/object.h"
#include "symbols/symtab.h"

struct code {
	const struct function *function;
	unsigned int machine; /* EM_* */
	uint8_t *bytes;
	size_t size;
	uint64_t linked; /* the first byte's address in the file; in a module, in its section */

	struct symtab kernel; /* the names come from one of these four */
	const struct image *saved;
	struct object *user;
	struct binary module;
	size_t section; /* of the module */
};

/* Refuses a file of another build. The caller closes the code, after a failure too. */
struct error *code_open(struct code *code, const struct profile *profile, uint32_t function,
			const char *map, const struct debug_search *search) MUST_CHECK;
void code_close(struct code *code);

/* NAME or NAME+OFFSET for an address in the terms of code.linked, or NULL. The caller frees it. */
char *code_name(struct code *code, uint64_t address);

#endif
