/* SPDX-License-Identifier: GPL-2.0 */
/* In ppc64's ELFv1 ABI, a function's symbol is a descriptor in .opd that points to its code. */
#ifndef KPROF_SYMBOLS_OPD_H
#define KPROF_SYMBOLS_OPD_H

#include <gelf.h>
#include <stdbool.h>

#include "base/vec.h"

/* As a symbol would give it: an address, or in a module an offset in the section. */
struct code_place {
	uint64_t value;
	size_t section; /* 0 if it is not known */
};

/* A zeroed one, or that of any other file, has no descriptors. */
struct opd {
	size_t section;
	uint64_t address;
	VEC(struct code_place) words; /* what each doubleword points to */
};

void opd_read(struct opd *opd, Elf *elf);
void opd_free(struct opd *opd);

/* If the symbol, which is in that section, is a descriptor, changes both to those of its code. */
void opd_follow(const struct opd *opd, GElf_Sym *symbol, size_t *section);

#endif
