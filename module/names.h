/* SPDX-License-Identifier: GPL-2.0 */
/* Names and landmarks of the kernel's own text. Process context. */
#ifndef KPROF_NAMES_H
#define KPROF_NAMES_H

#include <linux/kallsyms.h>
#include <asm/sections.h>

struct function_name {
	unsigned long start;
	unsigned long size;
	char name[KSYM_SYMBOL_LEN];
};

/* Where a function's code starts. Any context. */
static inline unsigned long function_address(void *function)
{
	unsigned long address = (unsigned long)dereference_function_descriptor(function);

	return IS_ENABLED(CONFIG_THUMB2_KERNEL) ? address & ~1UL : address;
}

/* The name and address of anchor number index, or NULL after the last. */
const char *names_anchor(unsigned int index, unsigned long *address);

void names_init(void);

/* True only for the kernel's own text, though not for all of it. */
bool names_between_anchors(unsigned long address);

/* False for an address in a module, in generated code or nowhere. */
bool names_find(unsigned long address, struct function_name *function);

#endif
