// SPDX-License-Identifier: GPL-2.0
/* Errors that carry their message. */
#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

static PRINTF_LIKE(2, 0) struct error *make_error(int code, const char *format, va_list args)
{
	struct error *err = xmalloc(sizeof(*err));

	err->code = code;
	err->message = xvasprintf(format, args);
	return err;
}

struct error *error_new(const char *format, ...)
{
	struct error *err;
	va_list args;

	va_start(args, format);
	err = make_error(0, format, args);
	va_end(args);
	return err;
}

struct error *error_with_code(int code, const char *format, ...)
{
	struct error *err;
	va_list args;

	va_start(args, format);
	err = make_error(code, format, args);
	va_end(args);
	return err;
}

static const char *remedy_for(int code)
{
	switch (code) {
	case ENOENT:
	case ENOTDIR:
		return "; check the path";
	case EACCES:
	case EPERM:
		return "; check its permissions, or run as root";
	case EISDIR:
		return "; name a file";
	case ENOSPC:
		return "; make room, or write elsewhere";
	default:
		return "";
	}
}

struct error *error_from_errno(int code, const char *action, const char *path)
{
	return error_with_code(code, "cannot %s %s: %s%s", action, path, strerror(code),
			       remedy_for(code));
}

struct error *error_prefix(struct error *err, const char *context)
{
	char *message;

	if (!err)
		return NULL;
	message = xasprintf("%s: %s", context, err->message);
	free(err->message);
	err->message = message;
	return err;
}

void error_free(struct error *err)
{
	if (!err)
		return;
	free(err->message);
	free(err);
}
