/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's pure code needs of the kernel's headers, to build in user space. */
#ifndef KPROF_TEST_TYPES_H
#define KPROF_TEST_TYPES_H

#include_next <linux/types.h>

#include <stdbool.h>
#include <stdint.h>

typedef int8_t s8;
typedef int32_t s32;
typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

#define unlikely(condition) __builtin_expect(!!(condition), 0)

#endif
