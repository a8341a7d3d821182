/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a profile may hold, and the errors for one that holds more. An entry can take far more
 * memory than bytes of a file, so the limit on files is not enough.
 */
#ifndef KPROF_PROFILE_LIMITS_H
#define KPROF_PROFILE_LIMITS_H

#include <stdint.h>

#include "base/error.h"

/* With the largest file beside it, a refusal fits in 1 GiB. */
#define PROFILE_MAX_MIB 512
#define PROFILE_MAX_BYTES ((uint64_t)PROFILE_MAX_MIB << 20)

/* No file of fewer bytes, once unpacked, can need that much. */
#define SMALLEST_DOUBTFUL (16 << 20)

/* What an interned string takes beside its bytes, at most. */
#define STRING_OVERHEAD 72

/* Frames, of the kernel and of user code together. */
#define PROFILE_MAX_DEPTH 256
#define PROFILE_MAX_IRQS (1 << 17)

/* These have the code EFBIG. */
struct error *profile_too_large(void) MUST_CHECK;
struct error *profile_too_deep(void) MUST_CHECK;
struct error *profile_too_many_irqs(void) MUST_CHECK;

#endif
