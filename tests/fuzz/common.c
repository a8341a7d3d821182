// SPDX-License-Identifier: GPL-2.0
/* Sets a fuzz target up, and gives its input the forms that parsers take. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

FILE *sink;

int LLVMFuzzerInitialize(UNUSED int *argc, UNUSED char ***argv)
{
	/* No build ID that the fuzzer makes up may reach a server. */
	unsetenv("DEBUGINFOD_URLS");
	sink = fopen("/dev/null", "we");
	require(sink);
	/* Only the stream changes. libFuzzer has its own pointer, and sanitizers use descriptor 2. */
	stderr = sink;
	return 0;
}

void finding(const char *what)
{
	dprintf(STDERR_FILENO, "finding: %s\n", what);
	abort();
}

bool accepted(struct error *err)
{
	if (!err)
		return true;
	if (!strstr(err->message, "; "))
		finding(err->message);
	error_free(err);
	return false;
}

void must_succeed(struct error *err)
{
	if (err)
		finding(err->message);
}

const char *as_file(const void *data, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", MFD_CLOEXEC);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	require(!ftruncate(fd, size) && pwrite(fd, data, size, 0) == (ssize_t)size);
	return path;
}

char *as_string(const void *data, size_t size)
{
	return memcpy(xcalloc(size + 1, 1), data, size);
}
