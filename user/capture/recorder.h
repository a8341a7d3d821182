/* SPDX-License-Identifier: GPL-2.0 */
/* A recording: it holds the sampler, follows mappings, and gathers a profile. */
#ifndef KPROF_CAPTURE_RECORDER_H
#define KPROF_CAPTURE_RECORDER_H

#include "capture/counters.h"
#include "capture/drain.h"
#include "capture/kernel_clock.h"

/* What a recording's profile may weigh; see profile/shrink.h. */
#define RECORDER_BOUND_MIB 64

struct recorder {
	int device;
	struct events *events; /* NULL on a kernel without perf events */
	VEC(char *) warnings; /* of what this kernel or module cannot do */
	struct history history;
	struct input bytes; /* of the last snapshot */
	struct drain drain;
	struct counters counters;
	char *command; /* this process's */
	bool wants_lines; /* the caller will ask for them, so read them before a file is lost */
	uint64_t planned_ns; /* how long the caller knows that a profile will last, or 0 */
	uint64_t drained_ns, tidied_ns;
	uint64_t least_cost_ns; /* of a drain */
	uint64_t news_ns,
		pause_ns; /* when events last came, and how long to let the next ones gather */
	uint64_t drain_period_ns; /* the longest to leave between drains, and between tidying */
	uint64_t watched_ns; /* when the open files were last looked at */
	bool drain_soon; /* to close some of them, or to let go of unwound stacks */
	uint64_t hotplugs; /* as the last snapshot gave it */
};

/* Each list, unless it is empty, keeps just those processes or cgroups and their descendants. */
struct targets {
	pid_list pids;
	cgroup_list cgroups;
};

/*
 * Takes the open device and the cgroups over. The caller frees the recorder, after a failure too,
 * and that ends the recording.
 */
struct error *recorder_start(struct recorder *recorder, int device, struct kprof_config *config,
			     struct targets *targets, const struct debug_search *search) MUST_CHECK;
void recorder_free(struct recorder *recorder);

/*
 * Waits until that time, a signal, input on fd (or -1) or new mappings, whose files it opens
 * before they can vanish. Returns fd's poll events.
 */
int recorder_wait(struct recorder *recorder, int fd, uint64_t until);

/* When recorder_drain() is next due. It may come forward during recorder_wait(). */
uint64_t recorder_next_drain(const struct recorder *recorder);

/* Moves what the module has counted into the profile. */
struct error *recorder_drain(struct recorder *recorder) MUST_CHECK;

/* A copy of the profile so far, named. The caller frees it. */
struct profile recorder_profile(struct recorder *recorder, bool lines);

/* Brings the file up to date, as a checkpoint. Without names, files that are still open wait for theirs. */
struct error *recorder_checkpoint(struct recorder *recorder, const char *path,
				  bool names) MUST_CHECK;

/* Whether anything has been drained into the profile. */
bool recorder_has_profile(const struct recorder *recorder);

/* Starts a new profile where the last drain ended. */
void recorder_next_profile(struct recorder *recorder);

/* Until the next call, a profile can be cut exactly at the last drain: at its run's mark_ns. */
void recorder_mark(struct recorder *recorder);

#endif
