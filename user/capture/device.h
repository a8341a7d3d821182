/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/kprof: opening it and changing its run. */
#ifndef KPROF_CAPTURE_DEVICE_H
#define KPROF_CAPTURE_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/kprof.h>

#include "base/error.h"
#include "base/input.h"

#define DEVICE_PATH "/dev/kprof"

/* Whether the path is meant as the device, which need not exist or be ours. */
bool names_device(const char *path);

/* Whether an open file is the device, under whatever name. */
bool is_device(int fd);

/* flags is O_RDONLY or O_RDWR. The caller closes *fd. */
struct error *device_open(const char *path, int flags, int *fd) MUST_CHECK;

struct error *device_get_config(int fd, struct kprof_config *config) MUST_CHECK;

/* Also resets. With start, nothing changes unless sampling starts too. */
struct error *device_set_config(int fd, struct kprof_config *config, bool start) MUST_CHECK;

/* Starts a recording that lasts until the descriptor is closed. */
struct error *device_record(int fd, struct kprof_config *config) MUST_CHECK;

/* Before device_record(), for KPROF_CONFIG_COPIES. */
struct error *device_make_rings(int fd, struct kprof_rings *rings) MUST_CHECK;

/* False if the thread has run since it got the ticket. copy has room for KPROF_MAX_COPY_BYTES. */
bool device_copy_sleeper(int fd, uint32_t tid, uint64_t ticket, struct kprof_copy *copy);

/* Reads and resets. The snapshot is zeroed or from an earlier call; the caller frees it. */
struct error *device_drain(int fd, struct input *snapshot) MUST_CHECK;

struct error *device_start(int fd) MUST_CHECK;
struct error *device_stop(int fd) MUST_CHECK;
struct error *device_reset(int fd) MUST_CHECK;

/* Sets the rate to a multiple of the one that the module was loaded with. That also resets. */
struct error *device_multiply_rate(int fd, uint32_t multiplier) MUST_CHECK;

#endif
