// SPDX-License-Identifier: GPL-2.0
/* In the small kprofread, this takes the place of every file that needs a library. */
#include "base/alloc.h"
#include "base/demangle.h"
#include "base/log.h"
#include "base/packing.h"
#include "base/unpack.h"
#include "format/read.h"
#include "profile/syscalls.h"
#include "symbols/elf.h"
#include "symbols/user_names.h"
#include "symbols/variables.h"
#include "symbols/catalog.h"

#define SMALL "this small kprofread cannot read "
#define ELSEWHERE "copy the files to a machine with a full one"

struct error *unpack(struct input *input)
{
	return packing_of(input) ?
		       error_new(
			       SMALL
			       "compressed files, as saved profiles are; unpack a map or a dump first, or " ELSEWHERE) :
		       NULL;
}

bool looks_like_pprof(UNUSED const char *data, UNUSED size_t size)
{
	return false;
}

struct error *saved_read(UNUSED struct profile *profile, UNUSED const char *data,
			 UNUSED size_t size)
{
	return error_new(SMALL "saved profiles; " ELSEWHERE);
}

struct error *elf_add_kernel(UNUSED struct symtab *table, UNUSED const struct input *input)
{
	return error_new(SMALL "ELF files; give a System.map, or " ELSEWHERE);
}

struct error *elf_add_module(UNUSED struct symtab *table, UNUSED const struct input *input,
			     UNUSED const struct image *image)
{
	return error_new(SMALL "ELF files; leave out --symbols, or " ELSEWHERE);
}

char *elf_module_name(UNUSED const struct input *input)
{
	return NULL;
}

const struct catalog *catalog_of(UNUSED const char *root)
{
	static const struct catalog none;

	return &none;
}

/* kprofread shows none of what these three would name. */
void improve_user_names(UNUSED struct profile *profile, UNUSED const struct debug_search *search)
{
}

void name_static_locks(UNUSED struct profile *profile, UNUSED const char *map,
		       UNUSED const struct debug_search *search)
{
}

char *syscall_name(UNUSED uint32_t arch, uint32_t number)
{
	return xasprintf(NUMBERED_SYSCALL "%u", number);
}

char *demangle(const char *symbol)
{
	return xstrdup(symbol);
}
