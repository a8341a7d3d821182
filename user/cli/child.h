/* SPDX-License-Identifier: GPL-2.0 */
/* A command that kprof runs. No shell is involved. */
#ifndef KPROF_CLI_CHILD_H
#define KPROF_CLI_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct child {
	pid_t pid; /* 0 if there is none, or once it has been waited for */
	int gate, failure; /* pipes to and from it, until it is released */
	int status; /* as a shell gives it */
	char **argv;
};

/* Forks now, so that it inherits nothing that is set up later, and holds it before the exec. */
struct error *child_prepare(struct child *child, char **argv, bool stdout_to_stderr) MUST_CHECK;

/* Fails, and sets the status, if the command cannot be run. */
struct error *child_release(struct child *child) MUST_CHECK;

/* Whether it has just ended. */
bool child_reap(struct child *child, bool wait);

/* Ends it, gently and then not. */
void child_end(struct child *child);

#endif
