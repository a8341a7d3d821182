/* SPDX-License-Identifier: GPL-2.0 */
/* What a symbol's name says about it, by the conventions of the kernel and its toolchains. */
#ifndef KPROF_SYMBOLS_ROLE_H
#define KPROF_SYMBOLS_ROLE_H

#include <stdbool.h>

/* Of the symbols at one address, the one with the latest role here speaks for them. */
enum symbol_role {

	ROLE_MARKER, /* the edge of a section */
	ROLE_TEXT_END,
	ROLE_PADDING, /* comes before the function that it is named for */
	ROLE_FUNCTION,
};

/* A name inside a function, or for the disassembler. */
bool is_label(const char *name);

bool is_etext(const char *name);

/* The role of a symbol in code. Moves *name past a padding prefix or a ppc64 dot. */
enum symbol_role code_role(const char **name);

/* Above 0 if a is the better name for code that has both. Only equal names tie. */
int compare_alias_names(const char *a, const char *b);

/* Whether kallsyms may show the symbol called full as shown. */
bool same_symbol_name(const char *full, const char *shown);

#endif
