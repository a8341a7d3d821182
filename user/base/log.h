/* SPDX-License-Identifier: GPL-2.0 */
/* Lines on stderr, each after the command's name and made safe for a terminal. */
#ifndef KPROF_BASE_LOG_H
#define KPROF_BASE_LOG_H

#include "base/macros.h"

void log_line(const char *format, ...) PRINTF_LIKE(1, 2);

/* A choice that was made for the user. */
#define log_note(...) log_line("note: " __VA_ARGS__)

/* A reason to doubt the results. */
#define log_warning(...) log_line("warning: " __VA_ARGS__)

#endif
