// SPDX-License-Identifier: GPL-2.0
/* Calls libiberty, whose header cannot share a file with base/alloc.h. */
#include "symbols/demangle.h"

#include <libiberty/demangle.h>

char *demangle(const char *name)
{
	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return NULL;
	/* Rust's older names are valid C++ too. Parameters tell overloads apart. */
	return rust_demangle(name, 0) ?: cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI);
}
