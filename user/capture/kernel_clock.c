// SPDX-License-Identifier: GPL-2.0
/* Reads the module's clock between two readings of our own. */
#include "capture/kernel_clock.h"

#include <sys/ioctl.h>

#include <linux/kprof.h>

#define TRIES 4

static uint64_t offset_ns;

void kernel_clock_sync(int device)
{
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < TRIES; i++) {
		struct kprof_state state = { .size = sizeof(state) };
		uint64_t before = clock_ns(CLOCK_MONOTONIC), width;

		if (ioctl(device, KPROF_IOC_GET_STATE, &state) || !state.now_ns)
			return;
		width = clock_ns(CLOCK_MONOTONIC) - before;
		if (state.now_ns - before <= width) {
			offset_ns = 0;
			return;
		}
		if (width < narrowest) {
			narrowest = width;
			offset_ns = state.now_ns - (before + width / 2);
		}
	}
}

uint64_t kernel_clock_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC) + offset_ns;
}

uint64_t kernel_clock_to(clockid_t clock, uint64_t time)
{
	return clock_ns(clock) - (kernel_clock_ns() - time);
}
