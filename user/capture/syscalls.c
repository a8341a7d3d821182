// SPDX-License-Identifier: GPL-2.0
/* libseccomp has a table for each architecture, and knows them by the kernel's own values. */
#include "capture/syscalls.h"

#include <seccomp.h>

#include "base/alloc.h"

#define X32_SYSCALL_BIT 0x40000000

char *syscall_name(uint32_t arch, uint32_t number)
{
	if (arch == SCMP_ARCH_X86_64 && number & X32_SYSCALL_BIT)
		arch = SCMP_ARCH_X32;
	return seccomp_syscall_resolve_num_arch(arch, number) ?: xasprintf("syscall_%u", number);
}
