/* SPDX-License-Identifier: GPL-2.0 */
/* Turns what the module saw of a sample or a wait into the attributes of an entry of the profile. */
#ifndef KPROF_CAPTURE_RESOLVER_H
#define KPROF_CAPTURE_RESOLVER_H

#include "capture/user_code.h"
#include "profile/cuts.h"

/* A stack as the module gives it. */
struct raw_stack {
	const uint32_t *kernel; /* locations of the snapshot */
	const uint64_t *user;
	size_t kernel_depth, user_depth;
	enum cut cut; /* of the user part */
};

struct resolver {
	struct builder builder;
	struct checkpoint checkpoint;
	struct history *history;
	struct user_code code;
	const struct profile *snapshot;
	uint32_t own_pid;

	/* The profile's index for each of the snapshot's, or NO_INDEX until it is needed. */
	VEC(uint32_t) images, functions, locations, tasks, links;

	struct cached_location *cache; /* of user addresses */

	struct intern syscalls; /* numbers the names */
	VEC(const char *) syscall_names;
};

/* It must not move afterwards. The snapshot may grow. The profile has one run, with nothing in it. */
void resolver_init(struct resolver *resolver, struct history *history,
		   const struct profile *snapshot);
void resolver_free(struct resolver *resolver);

/* Once the snapshot's numbers have started afresh. */
void resolver_forget_snapshot(struct resolver *resolver);

/* After the snapshot has been read or added to: takes in its run, its images and its timings. */
void resolver_begin(struct resolver *resolver);

/*
 * Fills in the entry's task, system call and stack, as they were throughout that time. Its
 * callback and its link come as the snapshot numbers them. Returns whether the stack has generated code of the kernel's, which another time may have other names for.
 */
bool resolve(struct resolver *resolver, struct attributes *entry, uint32_t task,
	     const struct raw_stack *stack, const struct raw_sample *when);

/* The profile's index for one of the snapshot's locations, or NO_INDEX for that. */
uint32_t resolve_location(struct resolver *resolver, uint32_t index);

/* Makes the profile weigh no more than the goal. All of its indices change. */
void resolver_shrink(struct resolver *resolver, uint64_t goal);

#endif
