/* SPDX-License-Identifier: GPL-2.0 */
/* The life of a run. All but run_create() are for under kprof_lock. */
#ifndef KPROF_CORE_RUN_H
#define KPROF_CORE_RUN_H

#include "core/hotplug.h"

/* A stopped run, or an ERR_PTR. A recording is made for the calling task. */
struct run *run_create(const struct kprof_config *config, const struct run_limits *limits,
		       bool recording);
void run_destroy(struct run *run);

/* If it is refused, setup.refusal may say why. */
int run_start(struct run *run);
void run_stop(struct run *run);

/* Brings the store and the tallies up to this instant. A stopped run is always flushed. */
void run_flush(struct run *run);

/* The same, and takes in what the collectors have under way. */
void run_catch_up(struct run *run);

/* The same as run_flush(), just before a module comes or goes. */
void run_flush_for_module(struct run *run);

/* Forgets what has been flushed. drained: a snapshot has just carried all of that. */
void run_clear(struct run *run, bool drained);

#endif
