/* SPDX-License-Identifier: GPL-2.0 */
/* The names of system calls. */
#ifndef KPROF_CAPTURE_SYSCALLS_H
#define KPROF_CAPTURE_SYSCALLS_H

#include <stdint.h>

/* arch is an AUDIT_ARCH_ value. One too new to know is syscall_NUMBER. The caller frees it. */
char *syscall_name(uint32_t arch, uint32_t number);

#endif
