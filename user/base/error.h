/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Errors that carry their message. A function that can fail returns NULL on
 * success, or an error that its caller must pass on or free. A message names
 * the cause and then the remedy, and has no full stop or newline.
 */
#ifndef KPROF_BASE_ERROR_H
#define KPROF_BASE_ERROR_H

#include "base/macros.h"

/* The code of an error in the command line. */
#define ERROR_USAGE (-2)
#define usage_error(...) error_with_code(ERROR_USAGE, __VA_ARGS__)

struct error {
	int code; /* an errno value where callers tell failures apart, else 0 */
	char *message;
};

struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2) MUST_CHECK;
struct error *error_with_code(int code, const char *format, ...) PRINTF_LIKE(2, 3) MUST_CHECK;

/* "cannot ACTION PATH: REASON", with the usual remedy for that errno value. */
struct error *error_from_errno(int code, const char *action, const char *path) MUST_CHECK;

/* Puts "CONTEXT: " before the message and returns err, which may be NULL. */
struct error *error_prefix(struct error *err, const char *context) MUST_CHECK;

void error_free(struct error *err);

#endif
