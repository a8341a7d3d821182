/* SPDX-License-Identifier: GPL-2.0 */
/* Moves a run's banks into its store. */
#ifndef KPROF_CORE_FLUSH_H
#define KPROF_CORE_FLUSH_H

#include "core/state.h"

/*
 * Brings the store and the tallies up to this instant. text_changes: a module is about to come or
 * go, so this is the last flush that can name what is there now.
 */
void flush(struct run *run, bool text_changes);

/* Takes in what the collectors have under way, such as waits that have not ended. */
void flush_unfinished(struct run *run);

#endif
