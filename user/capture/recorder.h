/* SPDX-License-Identifier: GPL-2.0 */
/* A recording: it holds the sampler, follows mappings, and gathers a profile. */
#ifndef KPROF_CAPTURE_RECORDER_H
#define KPROF_CAPTURE_RECORDER_H

#include "capture/joiner.h"

struct recorder {
	int device;
	struct events *events; /* NULL on a kernel without perf events */
	char *no_events; /* then, the warning */
	struct spaces spaces;
	struct joiner joiner;
	uint32_t only_pid; /* or 0 */
	uint64_t drained_ns, deaf_until;
	uint64_t drain_period_ns; /* the longest to leave between drains */
};

/*
 * Takes the open device over. only_pid, unless 0, keeps just that process and those that
 * it starts. The caller frees the recorder, after a failure too, and that ends the recording.
 */
struct error *recorder_start(struct recorder *recorder, int device, struct kprof_config *config,
			     uint32_t only_pid, const struct debug_search *search) MUST_CHECK;
void recorder_free(struct recorder *recorder);

/*
 * Waits until that time, a signal, input on fd (or -1) or new mappings, whose files it opens
 * before they can vanish. Returns fd's poll events.
 */
int recorder_wait(struct recorder *recorder, int fd, uint64_t until);

/* Moves what the module has counted into the profile. */
struct error *recorder_drain(struct recorder *recorder) MUST_CHECK;

/* The profile so far, named. It stays the recorder's. */
const struct profile *recorder_profile(struct recorder *recorder, bool lines);

/* Starts a new profile where the last drain ended. */
void recorder_next_profile(struct recorder *recorder);

#endif
