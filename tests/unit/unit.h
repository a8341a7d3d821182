/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What unit tests share. Each file is a suite, and each TEST(name) { ... } in it
 * registers itself. A test runs in its own process and its own empty folder.
 */
#ifndef KPROF_UNIT_H
#define KPROF_UNIT_H

#include <check.h>
#include <string.h>

#include "base/error.h"

void register_test(const char *file, const char *name, const TTest *const *test);

#define TEST(name)                                                     \
	static const TTest *name;                                      \
	__attribute__((constructor)) static void register_##name(void) \
	{                                                              \
		register_test(__FILE__, #name, &name);                 \
	}                                                              \
	START_TEST(name)

#define assert_ok(call)                                                \
	do {                                                           \
		struct error *err_ = (call);                           \
		ck_assert_msg(!err_, "%s", err_ ? err_->message : ""); \
	} while (0)

#define assert_contains(text, part)                                                 \
	do {                                                                        \
		const char *text_ = (text);                                         \
		ck_assert_msg(strstr(text_, part), "no '%s' in '%s'", part, text_); \
	} while (0)

#define assert_error(call, part)                                          \
	do {                                                              \
		struct error *err_ = (call);                              \
		ck_assert_msg(err_, "no error, but expected '%s'", part); \
		assert_contains(err_->message, part);                     \
		error_free(err_);                                         \
	} while (0)

/* Ends the test as neither passed nor failed. The text says what it lacks. */
void skip(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((noreturn));

/* What to print if the test fails or crashes from here on, such as its seed. */
void set_context(const char *format, ...) PRINTF_LIKE(1, 2);

/* Runs a shell command, which must succeed. */
void shell(const char *format, ...) PRINTF_LIKE(1, 2);

/* Makes the folders above the file too. */
void write_file(const char *path, const char *text);

/* What the test has written to stderr since the last call. Valid until the next. */
const char *logged(void);

#endif
