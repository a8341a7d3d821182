/* SPDX-License-Identifier: GPL-2.0 */
/* What a symbol's name says about it, by the conventions of the kernel and its toolchains. */
#ifndef KPROF_SYMBOLS_ROLE_H
#define KPROF_SYMBOLS_ROLE_H

#include <stdbool.h>

/* Of the symbols at one address, the one with the latest role here speaks for them. */
enum symbol_role {
	ROLE_SECTION_END, /* what follows is padding, or code with no name */
	ROLE_EMPTY_SECTION, /* the start of one that ends at the same address */
	ROLE_MARKER, /* the start of a section, or a function that is named like an edge */
	ROLE_TEXT_END,
	ROLE_PADDING, /* comes before the function that it is named for */
	ROLE_EARLY_ALIAS, /* __pi_f, for callers that run before the kernel is relocated */
	ROLE_FUNCTION,
};

#define EARLY_PREFIX "__pi_"

/* A name inside a function, or for the disassembler. */
bool is_label(const char *name);

bool is_etext(const char *name);

/* The role of a symbol in code. Moves *name past a padding prefix or a ppc64 dot. */
enum symbol_role code_role(const char **name);

/* Whether those are the two markers of one section. */
bool is_end_of(const char *end, const char *start);

/* Above 0 if a is the better name for code that has both. Only equal names tie. */
int compare_alias_names(const char *a, const char *b);

/* Whether the symbol that a map calls full may be the one that kallsyms calls shown. */
bool same_symbol_name(const char *full, const char *shown);

#endif
