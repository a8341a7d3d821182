/* SPDX-License-Identifier: GPL-2.0 */
/* String helpers. The caller frees each string that is returned. */
#ifndef KPROF_BASE_TEXT_H
#define KPROF_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/macros.h"

static inline bool starts_with(const char *string, const char *prefix)
{
	return !strncmp(string, prefix, strlen(prefix));
}

/* What follows the last slash. musl's basename() is POSIX's, which writes to the path. */
static inline const char *last_component(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static inline bool ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string), tail = strlen(suffix);

	return length >= tail && !memcmp(string + length - tail, suffix, tail);
}

/* A copy with \xNN for control codes, direction overrides and invalid UTF-8. */
char *safe_text(const char *text);

/* The same, and for spaces too, so that the result is one column. */
char *safe_word(const char *text);

/* Adds to an allocated string, which may be NULL. */
void append(char **string, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for a space and a word, quoted if a shell would need that. It is only for people to read. */
void append_word(char **string, const char *word);

/* Lower-case hex, two digits a byte. */
char *hex_string(const void *bytes, size_t size);

#endif
