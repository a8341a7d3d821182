/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel tells of mappings, processes and generated code, through perf's dummy event. */
#ifndef KPROF_CAPTURE_EVENTS_H
#define KPROF_CAPTURE_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum event_type {
	EVENT_MAP, /* of executable memory */
	EVENT_EXEC,
	EVENT_FORK, /* of a process, not a thread */
	EVENT_CODE_FOUND, /* in the kernel, as a BPF program is */
	EVENT_CODE_ADDED, /* at some time after the event's */
	EVENT_CODE_REMOVED, /* at some time before the event's */
	EVENT_LOST,
};

/* Its strings last only for the call that it is passed to. */
struct event {
	enum event_type type;
	uint64_t time; /* the kernel's clock; for EVENT_LOST, of the last event before the loss */
	uint32_t pid, parent;
	uint32_t tid; /* a thread that could see the mapping then */
	uint64_t start, size, offset;
	const char *name;
	uint64_t device, inode;
	bool scanned; /* it was read from /proc, after its time */
};

typedef void event_handler(void *context, const struct event *event);

struct events;

struct error *events_open(struct events **events) MUST_CHECK;
void events_close(struct events *events);

/*
 * Readable when events must be read lest some be lost. With any, also when there is one at all; so
 * read them after this call, and before waiting.
 */
int events_fd(struct events *events, bool any);

/* Passes on all that have come, in order for each CPU but not between CPUs. */
void events_read(struct events *events, event_handler *handler, void *context);

/*
 * Follows CPUs that have come online. Returns whether there were any: their events were missed.
 * It interrupts every CPU.
 */
bool events_follow_cpus(struct events *events);

#endif
