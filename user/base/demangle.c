// SPDX-License-Identifier: GPL-2.0
/* Calls libiberty, whose header cannot share a file with base/alloc.h. */
#include "base/demangle.h"

#include <stdlib.h>

/* Only Debian and its kin have a folder for it. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#undef ARRAY_SIZE
#include "base/text.h"

#define DIGITS "0123456789"
#define HASH_DIGITS 32

/* The length of the LTO suffix that starts there, or 0. */
static size_t lto_suffix(const char *at)
{
	static const char *const tags[] = { ".llvm.", ".lto_priv.", ".__uniq." };

	for (size_t i = 0; i < ARRAY_SIZE(tags); i++)
		if (starts_with(at, tags[i]))
			return strlen(tags[i]) + strspn(at + strlen(tags[i]), DIGITS "ABCDEF");
	if (strspn(at + 1, DIGITS "abcdef") == HASH_DIGITS && strchr(".", at[1 + HASH_DIGITS]))
		return 1 + HASH_DIGITS;
	return 0;
}

static void drop_lto_suffixes(char *name)
{
	char *out = name;

	for (const char *in = name; *in;) {
		size_t length = in != name && (*in == '.' || *in == '$') ? lto_suffix(in) : 0;

		if (length)
			in += length;
		else
			*out++ = *in++;
	}
	*out = '\0';
}

char *demangle(const char *symbol)
{
	char *name = NULL, *plain;

	append(&name, "%s", symbol);
	drop_lto_suffixes(name);
	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return name;
	/* Rust's older names are valid C++ too. Parameters tell overloads apart. */
	plain = rust_demangle(name, 0) ?: cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI);
	if (!plain)
		return name;
	free(name);
	return plain;
}
