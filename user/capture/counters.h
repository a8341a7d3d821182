/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own counts of packets, bytes, I/Os and context switches. */
#ifndef KPROF_CAPTURE_COUNTERS_H
#define KPROF_CAPTURE_COUNTERS_H

#include "profile/builder.h"

enum counter_file {
	FILE_NICS,
	FILE_DISKS,
	FILE_STAT,
	NR_COUNTER_FILES
};

struct reading {
	uint8_t type; /* enum counter_type */
	char name[39];
	uint64_t value;
};

struct counters {
	int fds[NR_COUNTER_FILES]; /* or -1 */
	VEC(char) text;
	VEC(struct reading) last, now;
	size_t next; /* a guess at the next reading's place in last */
	bool begun;
};

/* It takes the first reading. root goes before each path. */
void counters_open(struct counters *counters, const char *root);
void counters_close(struct counters *counters);

/* Adds what they have gained since the last reading to the builder's only run. */
void counters_read(struct counters *counters, struct builder *builder);

#endif
