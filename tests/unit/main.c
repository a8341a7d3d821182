// SPDX-License-Identifier: GPL-2.0
/*
 * Runs every registered test, and prints a PASS, FAIL or SKIP line for each.
 * CK_RUN_SUITE=NAME picks one file's tests, and CK_RUN_CASE=NAME one test.
 */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/vec.h"
#include "base/text.h"

struct registration {
	const char *file, *name;
	const TTest *const *test;
};

/* Shared with the test's process, so that it outlives a crash. */
static struct {
	char context[256];
	char skipped[256];
} * notes;

static VEC(struct registration) tests;
static char *scratch;
static char *log_text;
static size_t log_size, log_seen;

void register_test(const char *file, const char *name, const TTest *const *test)
{
	vec_push(&tests, (struct registration){ file, name, test });
}

void skip(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(notes->skipped, sizeof(notes->skipped), format, args);
	va_end(args);
	_exit(EXIT_SUCCESS);
}

void set_context(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(notes->context, sizeof(notes->context), format, args);
	va_end(args);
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

static void print_result(const char *suite, const char *name, TestResult *result)
{
	if (tr_rtype(result) != CK_PASS)
		printf("FAIL unit %s: %s: %s%s%s:%d: %s\n", suite, name, notes->context,
		       *notes->context ? ": " : "", tr_lfile(result), tr_lno(result),
		       tr_msg(result));
	else if (*notes->skipped)
		printf("SKIP unit %s: %s: %s\n", suite, name, notes->skipped);
	else
		printf("PASS unit %s: %s\n", suite, name);
	fflush(stdout);
}

static void run_test(const struct registration *entry, int *run, int *failed)
{
	const char *base = last_component(entry->file);
	char *file = xasprintf("%.*s", (int)strcspn(base, "."), base);
	TCase *cases = tcase_create(entry->name);
	Suite *suite = suite_create(file);
	SRunner *runner = srunner_create(suite);
	TestResult **results;

	tcase_add_checked_fixture(cases, set_up, NULL);
	tcase_set_timeout(cases, 300);
	tcase_add_test(cases, *entry->test);
	suite_add_tcase(suite, cases);
	memset(notes, 0, sizeof(*notes));
	srunner_run_all(runner, CK_SILENT);

	results = srunner_results(runner);
	if (srunner_ntests_run(runner))
		print_result(file, entry->name, results[0]);
	*run += srunner_ntests_run(runner);
	*failed += srunner_ntests_failed(runner);
	free(results);
	srunner_free(runner);
	free(file);
}

int main(void)
{
	int run = 0, failed = 0;
	char *remove;

	notes = mmap(NULL, sizeof(*notes), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	scratch = xasprintf("%s/kprof-unit-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (notes == MAP_FAILED || !mkdtemp(scratch)) {
		perror(scratch);
		return EXIT_FAILURE;
	}

	vec_for_each(entry, &tests)
		run_test(entry, &run, &failed);

	remove = xasprintf("rm -rf '%s'", scratch);
	failed |= system(remove);
	free(remove);
	return failed || !run ? EXIT_FAILURE : EXIT_SUCCESS;
}
