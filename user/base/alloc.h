/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that never returns NULL. The caller owns each result and frees it with free(). */
#ifndef KPROF_BASE_ALLOC_H
#define KPROF_BASE_ALLOC_H

#include <stdarg.h>
#include <stddef.h>

#include "base/macros.h"

/* The handler must not return. Until one is set, running out of memory aborts. */
void set_out_of_memory_handler(void (*handler)(void));
void out_of_memory(void) __attribute__((noreturn));

void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *string);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0);

#endif
