/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table from addresses to functions. Maps, ELF files and snapshots all go
 * through it, so aliases, padding and labels are treated the same in each.
 * Start from a zeroed table, add symbols in any order, then finish it.
 */
#ifndef KPROF_SYMBOLS_SYMTAB_H
#define KPROF_SYMBOLS_SYMTAB_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

/* Limits on a file's symbols. In an ELF file, any number of them can share one long name. */
#define SYMBOLS_MAX_COUNT (1 << 22)
#define SYMBOLS_MAX_NAMES_MIB 256

enum symbol_type {
	SYMBOL_ABSOLUTE, /* says nothing about what lies at its address */
	SYMBOL_DATA,
	SYMBOL_LOCAL, /* these three are code */
	SYMBOL_WEAK,
	SYMBOL_GLOBAL,
};

struct symbol {
	uint64_t address;
	const char *name; /* with no padding prefix or leading dot */
	uint32_t size;
	uint16_t padding; /* bytes before the address that belong to it */
	uint8_t type;
	uint8_t role;
};

struct symtab {
	struct arena names;
	size_t name_bytes;
	bool borrows_names; /* they outlive the table, so it makes no copies */
	bool keeps_variables;
	char *build_id; /* or NULL; freed with the table */
	bool sized; /* a function ends at its size, not at the next symbol */
	uint64_t stext, etext; /* if has_stext, has_etext */
	bool has_stext, has_etext;
	bool repeats_stext; /* at two addresses, as when two maps are joined */
	VEC(struct symbol) symbols; /* of code; these three by address, once finished */
	VEC(uint64_t) data; /* where data symbols are */
	VEC(struct symbol *) functions; /* the best of each set of aliases; they do not overlap */
	VEC(struct symbol *) gaps; /* the ends of sections, with the size of what follows unnamed */
	VEC(struct symbol) variables; /* in no order */
};

/* The table keeps its own copy of the name, unless it borrows them. */
void symtab_add(struct symtab *table, const char *name, uint64_t address, uint32_t size,
		enum symbol_type type);

/* For a reader of a file to call after each symbol. */
struct error *symtab_check_limits(const struct symtab *table) MUST_CHECK;

void symtab_finish(struct symtab *table);
void symtab_free(struct symtab *table);

/* The function that holds the address, or NULL. */
const struct symbol *symtab_lookup(const struct symtab *table, uint64_t address);

/* Whether any alias at that address has that name. */
bool symtab_has(const struct symtab *table, const char *name, uint64_t address);

/* The code with that name, a global before a static, or NULL. Takes linear time. */
const struct symbol *symtab_find(const struct symtab *table, const char *name);

#endif
