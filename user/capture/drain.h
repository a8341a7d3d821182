/* SPDX-License-Identifier: GPL-2.0 */
/* Adds a recording's snapshots to its profile. */
#ifndef KPROF_CAPTURE_DRAIN_H
#define KPROF_CAPTURE_DRAIN_H

#include "base/buffer.h"
#include "capture/cgroups.h"
#include "capture/unwinder.h"

struct drain_stack {
	uint32_t first; /* in kernel_frames or user_frames */
	uint32_t depth;
};

/* One of the module's keys, and what it was last resolved to. */
struct drain_key {
	uint32_t task, kernel_stack, user_stack; /* the stacks by number */
	uint32_t entry; /* of samples on last_cpu; NO_INDEX until it is resolved */
	uint32_t last_cpu;
	uint32_t irq, syscall_arch, syscall, callback, link;
	uint16_t flags; /* SAMPLE_* */
	uint8_t context, kind, work;
	uint8_t depends; /* the enum dependency */
	uint64_t resolved_ns; /* the time of the sample that it was resolved for */
};

enum dependency {
	DEPENDS_ON_NOTHING,
	DEPENDS_ON_PROCESS, /* its mappings */
	DEPENDS_ON_ALL, /* and the kernel's generated code */
	NR_DEPENDENCIES
};

/* As of one drain. */
struct drain_task {
	uint64_t drain;
	uint64_t steady_since[NR_DEPENDENCIES];
	bool wanted;
};

/* Most ticks repeat an earlier one's key and offset. They are summed here, and added at once. */
struct repeats {
	uint32_t key; /* 0 if the slot is free */
	uint32_t offset, entry;
	uint8_t context_and_kind;
	uint64_t steady_ns; /* the entry holds from then on */
	uint64_t count;
};

#define NR_REPEATS 16384

struct drain {
	struct profile
		snapshot; /* the last one's run, with the names and tasks of those before it too */
	struct resolver resolver;
	struct unwinder unwinder;
	cgroup_list cgroups; /* unless there are none, only tasks in these are kept */
	uint64_t number; /* of drains so far */
	uint32_t cpu; /* of the ticks that are being added */
	uint64_t samples; /* in the profile */
	uint32_t first_bin; /* the module's number for the timeline's first */

	/* What the module has numbered, and the records of the present snapshot that have counts. */
	VEC(struct drain_stack) stacks;
	VEC(uint32_t) kernel_frames;
	VEC(uint64_t) user_frames;
	VEC(struct drain_key) keys;
	VEC(struct drain_task) tasks;
	VEC(const struct kprof_record *) counts;
	VEC(struct kprof_move_record) moves;

	/* The entry that each key, CPU and enum kprof_length of the present snapshot went to. */
	struct intern timed;
	VEC(uint32_t) timed_entries;

	struct repeats *repeats;
	VEC(struct repeats *) taken; /* the slots that are not free */
};

/* It must not move afterwards. */
void drain_init(struct drain *drain, int device, struct history *history);
void drain_free(struct drain *drain);

/* The bytes must last until drain_add(). Mappings can be brought up to date in between. */
struct error *drain_read(struct drain *drain, const struct input *bytes) MUST_CHECK;
void drain_add(struct drain *drain);

/* In between: a flag for each of the snapshot's tasks, set if it has counts. The caller frees them. */
bool *drain_active_tasks(const struct drain *drain);

/* Shrinks the profile to half of the bound, if it weighs more than that beside its timings. */
void drain_bound(struct drain *drain, uint64_t bound);

/* Starts an empty profile. */
void drain_next_profile(struct drain *drain);

#endif
