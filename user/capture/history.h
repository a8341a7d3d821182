/* SPDX-License-Identifier: GPL-2.0 */
/* What each process had mapped, and what generated code the kernel had, at each time. */
#ifndef KPROF_CAPTURE_HISTORY_H
#define KPROF_CAPTURE_HISTORY_H

#include "capture/family.h"
#include "capture/files.h"

struct mapping {
	uint64_t since, until; /* until is UINT64_MAX unless it is known to have gone */
	uint64_t start, size, offset;
	struct mapped_file *file; /* or NULL */
	const char *name; /* of what has no file */
};

/* A mapping, and the earlier ones that it hides whole, so that a look-up elsewhere passes them by. */
struct region {
	struct mapping newest;
	VEC(struct mapping) hidden; /* oldest first */
};

/* One program in one process: from a fork or an exec to the next. */
struct space {
	uint64_t since;
	bool claimed;
	struct raw_task owner; /* of the first sample to use it */
	VEC(struct region) regions; /* oldest first */
};

struct process {
	uint32_t pid;
	bool gone;
	uint64_t changed_ns; /* of its last event */
	uint64_t tag; /* or 0 */
	struct raw_task tagged; /* the program that has it */
	VEC(struct space) programs; /* oldest first */
};

struct pending_event {
	enum event_type type;
	uint32_t pid, parent;
	size_t order;
	struct mapping mapping;
};

/* A zeroed one is empty. */
struct history {
	struct files files;
	struct family family; /* that -p chose, which forks add to */
	struct intern pids; /* numbers the processes */
	VEC(struct process) processes;
	uint32_t last_process; /* a guess at the next one to be asked for */
	struct space kernel;
	uint64_t kernel_changed_ns;
	uint64_t tags; /* so far */
	struct intern names;
	VEC(struct pending_event) pending;
	uint64_t doubt_from, doubt_until; /* when events were lost */
	bool lost;
};

enum lookup_result {
	LOOKUP_FOUND,
	LOOKUP_NOTHING,
	LOOKUP_AMBIGUOUS, /* the address held two things during that time */
	LOOKUP_DOUBTFUL, /* events were lost then */
};

/* An event_handler for a struct history. It opens the file now, and keeps the rest for later. */
void history_note(void *history, const struct event *event);

/* Applies the events up to that time, in order. Every CPU's must have been noted since then. */
void history_advance(struct history *history, uint64_t time);

/* Marks the open files that no process maps any longer. Advance to the present first. */
void history_find_unmapped(struct history *history);

/* Says whose the process's newest space is, when no event has. */
void history_claim(struct history *history, uint32_t pid, const struct raw_task *task);

/* From that time on, look-ups in the process, or with a pid of 0 the kernel, have had one answer. */
uint64_t history_steady_since(struct history *history, uint32_t pid);

/* For caches: look-ups from that time on with the same tag have the same answers. It is not 0. */
uint64_t history_tag(struct history *history, uint32_t pid, const struct raw_task *task,
		     uint64_t time);

/* Code that was moved to there has no file from then on. Later events may have been applied. */
void history_note_move(struct history *history, const struct kprof_move_record *move);

/* Marks each file that a mapping has as in_use, and drops the names that none has. */
void history_mark_files(struct history *history);

/* Forgets what no sample after that time can need. */
void history_prune(struct history *history, uint64_t time);

/* What held that address throughout the sample's time. With a task of NULL, in the kernel. */
enum lookup_result history_lookup(struct history *history, uint32_t pid,
				  const struct raw_task *task, const struct raw_sample *when,
				  uint64_t address, const struct mapping **mapping);

void history_free(struct history *history);

#endif
