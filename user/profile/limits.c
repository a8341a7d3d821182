// SPDX-License-Identifier: GPL-2.0
/* The readers and the writer refuse a profile past a limit in the same words. */
#include "profile/limits.h"

#include <errno.h>

struct error *profile_too_large(void)
{
	return error_with_code(
		EFBIG,
		"the profile needs more than the limit of %d MiB of memory; split it with 'kprof record --every', or merge fewer files",
		PROFILE_MAX_MIB);
}

struct error *profile_too_deep(void)
{
	return error_with_code(
		EFBIG,
		"a stack has more than the limit of %d frames, which kprof.ko never records; copy the file again, or record without -g",
		PROFILE_MAX_DEPTH);
}

struct error *profile_too_many_irqs(void)
{
	return error_with_code(
		EFBIG,
		"the profile has more than the limit of %d handlers and callbacks; sample fewer CPUs, or merge fewer files",
		PROFILE_MAX_IRQS);
}
