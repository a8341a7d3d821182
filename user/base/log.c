// SPDX-License-Identifier: GPL-2.0
/* Lines on stderr. */
#include "base/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

void log_line(const char *format, ...)
{
	char *message, *safe;
	va_list args;

	va_start(args, format);
	message = xvasprintf(format, args);
	va_end(args);

	safe = safe_text(message);
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, safe);
	free(safe);
	free(message);
}
