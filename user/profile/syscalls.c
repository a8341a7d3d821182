// SPDX-License-Identifier: GPL-2.0
/* libseccomp has a table for each architecture, and knows them by the kernel's own values. */
#include "profile/syscalls.h"

#include <seccomp.h>
#include <stdbool.h>

#include "base/alloc.h"
#include "base/macros.h"

#define X32_SYSCALL_BIT 0x40000000

#define FIRST_COMMON 424

/* Since Linux 5.1, a new system call has one number everywhere. libseccomp lags by years. */
const char *common_syscall(unsigned long number)
{
	static const char *const names[] = { "pidfd_send_signal",
					     "io_uring_setup",
					     "io_uring_enter",
					     "io_uring_register",
					     "open_tree",
					     "move_mount",
					     "fsopen",
					     "fsconfig",
					     "fsmount",
					     "fspick",
					     "pidfd_open",
					     "clone3",
					     "close_range",
					     "openat2",
					     "pidfd_getfd",
					     "faccessat2",
					     "process_madvise",
					     "epoll_pwait2",
					     "mount_setattr",
					     "quotactl_fd",
					     "landlock_create_ruleset",
					     "landlock_add_rule",
					     "landlock_restrict_self",
					     "memfd_secret",
					     "process_mrelease",
					     "futex_waitv",
					     "set_mempolicy_home_node",
					     "cachestat",
					     "fchmodat2",
					     "map_shadow_stack",
					     "futex_wake",
					     "futex_wait",
					     "futex_requeue",
					     "statmount",
					     "listmount",
					     "lsm_get_self_attr",
					     "lsm_set_self_attr",
					     "lsm_list_modules",
					     "mseal",
					     "setxattrat",
					     "getxattrat",
					     "listxattrat",
					     "removexattrat",
					     "open_tree_attr",
					     "file_getattr",
					     "file_setattr",
					     "listns",
					     "rseq_slice_yield",
					     "fchroot" };

	return number - FIRST_COMMON < ARRAY_SIZE(names) ? names[number - FIRST_COMMON] : NULL;
}

static const char *newer_syscall(uint32_t arch, uint32_t number)
{
	if (arch == SCMP_ARCH_X86_64 && (number == 335 || number == 336))
		return number == 335 ? "uretprobe" : "uprobe";
	return common_syscall(number);
}

char *syscall_name(uint32_t arch, uint32_t number)
{
	bool x32 = arch == SCMP_ARCH_X86_64 && number & X32_SYSCALL_BIT;
	const char *newer = newer_syscall(arch, x32 ? number & ~X32_SYSCALL_BIT : number);

	if (newer)
		return xstrdup(newer);
	return seccomp_syscall_resolve_num_arch(x32 ? SCMP_ARCH_X32 : arch, number) ?:
		       xasprintf(NUMBERED_SYSCALL "%u", number);
}
