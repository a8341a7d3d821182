/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's state and the one lock over it. Each call takes the lock, may
 * sleep, and changes nothing when it fails.
 */
#ifndef KPROF_CONTROL_H
#define KPROF_CONTROL_H

#include "run.h"
#include "snapshot.h"

int control_init(const struct kprof_config *config, const struct run_limits *limits, bool start);
void control_exit(void);

void control_get_state(struct kprof_state *state);
void control_get_config(struct kprof_config *config);
int control_set_config(const struct kprof_config *config);
int control_start(void);
int control_stop(void);
int control_reset(void);
int control_snapshot(struct snapshot *snapshot, bool reset);

#endif
