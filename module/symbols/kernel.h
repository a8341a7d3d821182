/* SPDX-License-Identifier: GPL-2.0 */
/* Names and landmarks of the kernel's own text. Process context. */
#ifndef KPROF_SYMBOLS_KERNEL_H
#define KPROF_SYMBOLS_KERNEL_H

#include <linux/kallsyms.h>
#include <asm/sections.h>

extern unsigned long names_lowest_anchor, names_highest_anchor;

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
static inline bool names_between_anchors(unsigned long address)
{
	return address >= names_lowest_anchor && address <= names_highest_anchor;
}

/* False for an address in a module, in generated code or nowhere. */
bool names_find(unsigned long address, struct function_name *function);

#endif
