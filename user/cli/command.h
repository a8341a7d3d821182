/* SPDX-License-Identifier: GPL-2.0 */
/* How every command starts and ends. */
#ifndef KPROF_CLI_COMMAND_H
#define KPROF_CLI_COMMAND_H

#include "base/error.h"

void command_start(void);

/* Prints and frees the error, if any, checks that stdout was written, and gives the exit status. */
int command_finish(struct error *err);

#endif
