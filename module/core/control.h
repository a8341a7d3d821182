/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's state and the one lock over it. Each call takes the lock, may
 * sleep, and changes nothing when it fails.
 */
#ifndef KPROF_CORE_CONTROL_H
#define KPROF_CORE_CONTROL_H

#include "core/run.h"
#include "core/snapshot.h"

int control_init(const struct kprof_config *config, const struct run_limits *limits, bool start);
void control_exit(void);

void control_get_state(struct kprof_state *state);
void control_get_config(struct kprof_config *config);

/*
 * client identifies an open descriptor. The one that holds the recording acts on that.
 * The others act on the load-time run, and get -EBUSY for a change while it is paused.
 */
int control_set_config(const struct kprof_config *config);
int control_start(const void *client);
int control_stop(const void *client);
int control_reset(const void *client);
int control_snapshot(const void *client, struct output *snapshot, bool reset);

/* Starts a recording, which lasts until the client is released. */
int control_record(const void *client, const struct kprof_config *config, struct rings *rings);
bool control_is_holder(const void *client);
void control_release(const void *client);

#endif
