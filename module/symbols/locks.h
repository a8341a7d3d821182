/* SPDX-License-Identifier: GPL-2.0 */
/* What to call a lock. */
#ifndef KPROF_SYMBOLS_LOCKS_H
#define KPROF_SYMBOLS_LOCKS_H

#include <linux/kprof.h>

#include "symbols/modules.h"

/* The well-known ones that live in allocated objects. */
enum lock_class_id {
	CLASS_NONE,
	CLASS_MMAP_LOCK,
	CLASS_PAGE_TABLE_LOCK,
	CLASS_FILE_LOCK,
	CLASS_SIGLOCK,
	CLASS_SK_LOCK,
	CLASS_I_RWSEM,
	CLASS_I_LOCK,
	CLASS_I_MMAP_RWSEM,
	CLASS_I_PAGES,
	NR_LOCK_CLASSES
};

/* For the task that is about to wait for it, with interrupts off. */
enum lock_class_id lock_class_of(const void *lock, enum kprof_lock type);

#define LOCK_NAME_SIZE (MODULE_NAME_LEN + KSYM_SYMBOL_LEN + 24)

/* Writes it as in struct kprof_link_record, and returns whether it is static. Under kprof_lock. */
bool lock_name(char name[LOCK_NAME_SIZE], unsigned long lock, enum lock_class_id class,
	       struct function_name *scratch);

#endif
