// SPDX-License-Identifier: GPL-2.0
/* Runs every registered test. CK_RUN_SUITE=NAME picks one file's. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/intern.h"

struct registration {
	const char *file;
	const TTest *const *test;
};

static VEC(struct registration) tests;
static char *scratch;
static char *log_text;
static size_t log_size, log_seen;

void register_test(const char *file, const TTest *const *test)
{
	vec_push(&tests, (struct registration){ file, test });
}

void shell(const char *format, ...)
{
	va_list args;
	char *command;

	va_start(args, format);
	command = xvasprintf(format, args);
	va_end(args);
	ck_assert_msg(!system(command), "failed: %s", command);
	free(command);
}

void write_file(const char *path, const char *text)
{
	FILE *file;

	shell("mkdir -p \"$(dirname '%s')\"", path);
	file = fopen(path, "w");
	ck_assert_ptr_nonnull(file);
	fputs(text, file);
	ck_assert_int_eq(fclose(file), 0);
}

const char *logged(void)
{
	size_t from = log_seen;

	fflush(stderr);
	log_seen = log_size;
	return log_text + from;
}

/* Only the stream changes, so sanitizers still report on descriptor 2. */
static void set_up(void)
{
	char *folder = xasprintf("%s/XXXXXX", scratch);

	ck_assert(mkdtemp(folder) && !chdir(folder));
	free(folder);
	stderr = open_memstream(&log_text, &log_size);
}

static TCase *add_suite(SRunner *runner, const char *file)
{
	static struct intern names; /* Check keeps the pointer */
	char *base = xstrdup(basename(file));
	const char *name;
	Suite *suite;
	TCase *cases;

	base[strcspn(base, ".")] = '\0';
	name = intern_string(&names, base);
	free(base);

	suite = suite_create(name);
	cases = tcase_create(name);
	tcase_add_checked_fixture(cases, set_up, NULL);
	tcase_set_timeout(cases, 300);
	suite_add_tcase(suite, cases);
	srunner_add_suite(runner, suite);
	return cases;
}

int main(void)
{
	SRunner *runner = srunner_create(NULL);
	const char *file = "";
	TCase *cases = NULL;
	char *remove;
	int failed;

	scratch = xasprintf("%s/kprof-unit-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(scratch)) {
		perror(scratch);
		return EXIT_FAILURE;
	}

	/* A file's constructors run together. */
	vec_for_each(entry, &tests) {
		if (strcmp(entry->file, file))
			cases = add_suite(runner, file = entry->file);
		tcase_add_test(cases, *entry->test);
	}
	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner) || !srunner_ntests_run(runner);
	srunner_free(runner);

	remove = xasprintf("rm -rf '%s'", scratch);
	failed |= system(remove);
	free(remove);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
