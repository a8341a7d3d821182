/* SPDX-License-Identifier: GPL-2.0 */
/* The library that the test programs share. */
#ifndef KPROF_WORKLOAD_SHARED_H
#define KPROF_WORKLOAD_SHARED_H

#include <stdint.h>

void shared_work(uint64_t loops);

#endif
