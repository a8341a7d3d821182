/* SPDX-License-Identifier: GPL-2.0 */
/* The rules of one ELF file, by offset in it. Each is worked out once. */
#ifndef KPROF_UNWIND_TABLE_H
#define KPROF_UNWIND_TABLE_H

#include "symbols/binary.h"
#include "unwind/effect.h"

struct unwind_table;

/* Takes the file over, reads its tables and closes its descriptor. The pool must outlive the table. */
struct unwind_table *unwind_table_open(struct binary *file, struct intern *pool);

/* It may be NULL. */
void unwind_table_close(struct unwind_table *table);

/*
 * These two read code from fd, which may be -1, unless the file is in memory. For a caller, the
 * offset is step_back() less than that of its return address.
 */
const struct frame_rule *unwind_table_rule(struct unwind_table *table, int fd, uint64_t offset,
					   bool is_caller);
enum call_type unwind_table_call(const struct unwind_table *table, int fd, uint64_t offset);

#endif
