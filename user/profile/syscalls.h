/* SPDX-License-Identifier: GPL-2.0 */
/* The names of system calls. */
#ifndef KPROF_PROFILE_SYSCALLS_H
#define KPROF_PROFILE_SYSCALLS_H

#include <stdint.h>

/* arch is an AUDIT_ARCH_ value. One too new to know is syscall_NUMBER. The caller frees it. */
char *syscall_name(uint32_t arch, uint32_t number);

/* One with no known name is called this, and then its number. */
#define NUMBERED_SYSCALL "syscall_"

/* The name of a number that means the same on every architecture, or NULL. */
const char *common_syscall(unsigned long number);

#endif
