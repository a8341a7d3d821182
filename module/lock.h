/* SPDX-License-Identifier: GPL-2.0 */
/* The lock over every run. core/control.c takes it, and all that it guards asserts it. */
#ifndef KPROF_LOCK_H
#define KPROF_LOCK_H

#include <linux/mutex.h>

extern struct mutex kprof_lock;

#define assert_locked() lockdep_assert_held(&kprof_lock)

#endif
