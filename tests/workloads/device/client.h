/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs that drive /dev/kprof share. Each ends the program if a check fails. */
#ifndef KPROF_TEST_CLIENT_H
#define KPROF_TEST_CLIENT_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/kprof.h>

#define REQUIRE(condition) \
	((condition) ? (void)0 : err(1, "%s:%d: %s", __FILE__, __LINE__, #condition))

#define SMALL_RINGS ((struct kprof_rings){ sizeof(struct kprof_rings), 1, KPROF_MIN_RING_BYTES, 0 })

#define DEVICE "/dev/kprof"
#define MODULE_FILE "/modules/kprof.ko"

/* Summed over CPUs and snapshots. */
struct totals {
	uint8_t run_id[16]; /* run_id and flags are of the last snapshot */
	uint32_t flags;
	uint64_t active_ns, duration_ns, taken, dropped, missed, waits;
};

/* No byte may look like the kernel's poison for memory that is free or was never set. */
void check_no_poison(const void *data, size_t size);

/* Reads to the end, and checks that the counts balance and that all padding is zero. */
void read_snapshot(int fd, struct totals *totals);

/* Takes one first. Returns the errno of a refusal, or 0. */
int take_snapshot(int fd, uint32_t flags, struct totals *totals);

/* The load-time run's settings, with all that a recording by its source can have. Every other has ids. */
void fullest_recording(int fd, struct kprof_config *config);

/* These return an errno, or 0. */
int load_module(int file, const char *parameters);
int unload_module(void);

#endif
