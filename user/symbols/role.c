// SPDX-License-Identifier: GPL-2.0
/* The naming conventions that tell functions from labels, markers and padding. */
#include "symbols/role.h"

#include <stdlib.h>

#include "base/demangle.h"
#include "base/text.h"

/* Before Linux 6.1, kallsyms cut names to this length. */
#define OLD_NAME_LIMIT 127

/* $x, $d.12, __efistub_$x; but not a Rust name, in which $ quotes punctuation. */
static bool is_mapping_symbol(const char *name)
{
	const char *dollar = strchr(name, '$');

	if (!dollar || dollar == name)
		return dollar;
	return dollar[-1] == '_' && dollar[1] && strchr("adtx", dollar[1]) &&
	       (!dollar[2] || dollar[2] == '.' || starts_with(dollar + 2, "rv"));
}

bool is_label(const char *name)
{
	/* On ppc64, .LZ4_compress is a function. */
	if (name[0] == '.' && name[1] == 'L')
		return !starts_with(name, ".LZ4");
	/* gas puts a control byte in the names that it makes for "." and "1:". */
	if (name[0] == 'L')
		return !strcmp(name, "L0") || strpbrk(name, "\1\2");
	/* Parts of the kernel get a prefix on every symbol, as in __kvm_nvhe_.L12. */
	if (name[0] == '_' && name[1] == '_' && strstr(name, "_.L"))
		return true;
	return !name[0] || is_mapping_symbol(name);
}

bool is_etext(const char *name)
{
	if (name[0] != '_')
		return false;
	name += name[1] == '_' ? 2 : 1;
	return name[0] == 'e' && !strcmp(name, "etext");
}

static bool is_text_end(const char *name)
{
	return is_etext(name) || !strcmp(name, "_einittext") || !strcmp(name, "__inittext_end") ||
	       !strcmp(name, "__exittext_end") || !strcmp(name, "__init_end");
}

/* Functions such as __kernel_fpu_end() come in pairs too, so only these are sure. */
static bool is_section_end(const char *name)
{
	static const char *const endings[] = {
		"_text_end", "_trampolines_end", "_thunk_end",	      "_vecs_end",
		"_code_end", "_smc_end",	 "_kuser_helper_end", "_bhi_args_end",
	};

	if (name[1] != '_')
		return false;
	for (size_t i = 0; ends_with(name, "_end") && i < ARRAY_SIZE(endings); i++)
		if (ends_with(name, endings[i]))
			return true;
	return starts_with(name, "__end_entry_") || !strcmp(name, "__end_interrupts") ||
	       !strcmp(name, "__head_end");
}

bool is_end_of(const char *end, const char *start)
{
	size_t stem = strlen(start) - strlen("start");

	return ends_with(start, "_start") && !strncmp(end, start, stem) &&
	       !strcmp(end + stem, "end");
}

/* A guess is safe: a marker with no alias still names its code. */
static bool is_marker(const char *name)
{
	if (name[1] != '_')
		return !strcmp(name, "_stext") || !strcmp(name, "_text") ||
		       !strcmp(name, "_sinittext");
	return ends_with(name, "_start") || ends_with(name, "_end") || ends_with(name, "_begin") ||
	       ends_with(name, "__text") || ends_with(name, "__stext") ||
	       starts_with(name, "__start_") || starts_with(name, "__stop_") ||
	       starts_with(name, "__end_");
}

static bool is_stext_alias(const char *name)
{
	return name[0] == 's' && name[1] == 't' && !strcmp(name, "stext");
}

static bool is_padding(const char *name)
{
	if (starts_with(name, "__pfx_"))
		return name[6];
	/* The CFI scheme before kCFI had functions and markers with this prefix. */
	return starts_with(name, "__cfi_") && name[6] && !starts_with(name + 6, "check") &&
	       !starts_with(name + 6, "slowpath") && !starts_with(name + 6, "jt_");
}

enum symbol_role code_role(const char **name)
{
	if (**name == '.' && (*name)[1])
		++*name;
	if (**name != '_')
		return is_stext_alias(*name) ? ROLE_MARKER : ROLE_FUNCTION;
	if (is_padding(*name)) {
		*name += strlen("__pfx_");
		return ROLE_PADDING;
	}
	if (is_text_end(*name))
		return ROLE_TEXT_END;
	if (is_marker(*name))
		return is_section_end(*name) ? ROLE_SECTION_END : ROLE_MARKER;
	return starts_with(*name, EARLY_PREFIX) ? ROLE_EARLY_ALIAS : ROLE_FUNCTION;
}

int compare_alias_names(const char *a, const char *b)
{
	int underscores = (int)strspn(b, "_") - (int)strspn(a, "_");

	/* readprofile takes the last alias, and System.map lists them in order of name. */
	return underscores ?: strcmp(a, b);
}

/* nm -C demangles a map. */
static bool is_demangled(const char *full, const char *shown)
{
	char *plain = demangle(shown);
	bool same = !strcmp(plain, full);

	free(plain);
	return same;
}

/* With LTO, kallsyms cuts a name at its first dot, at a dollar or at ".llvm.", by version. */
bool same_symbol_name(const char *full, const char *shown)
{
	size_t length = strlen(shown);

	if (!strncmp(full, shown, length))
		return strchr(".$", full[length]) || length == OLD_NAME_LIMIT;
	if (starts_with(full, EARLY_PREFIX))
		return !strcmp(full + strlen(EARLY_PREFIX), shown);
	return is_demangled(full, shown);
}
