/* SPDX-License-Identifier: GPL-2.0 */
/* Starting a recording as the flags ask, for kprof record and kprof top. */
#ifndef KPROF_CLI_RECORDING_H
#define KPROF_CLI_RECORDING_H

#include "capture/recorder.h"
#include "cli/options.h"

/* Loads an installed module if none is loaded. On success the caller frees the recorder. */
struct error *start_recording(struct recorder *recorder, const struct options *options) MUST_CHECK;

#endif
