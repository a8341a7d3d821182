// SPDX-License-Identifier: GPL-2.0
/* Turns errors into messages and exit statuses. */
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"

/* log_line() allocates, and exit() would flush half a table. */
static void exit_out_of_memory(void)
{
	fprintf(stderr,
		"%s: out of memory; raise the limit, or read the profile on a larger machine\n",
		program_invocation_short_name);
	_exit(EXIT_FAILURE);
}

void command_start(void)
{
	set_out_of_memory_handler(exit_out_of_memory);
}

int command_finish(struct error *err)
{
	if (!err && (fflush(stdout) || ferror(stdout)))
		err = error_from_errno(errno, "write to", "standard output");
	if (!err)
		return EXIT_SUCCESS;
	log_line("%s", err->message);
	error_free(err);
	return EXIT_FAILURE;
}
