// SPDX-License-Identifier: GPL-2.0
/* Loads libdebuginfod only when it is wanted, as it brings in libcurl and TLS. */
#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"

static void *load_library(void)
{
	static void *library;
	static bool tried;

	if (tried)
		return library;
	tried = true;
#ifdef HAVE_DLOPEN
	library = dlopen("libdebuginfod.so.1", RTLD_NOW);
#endif
	if (!library)
		log_warning(
			"DEBUGINFOD_URLS is set, but libdebuginfod cannot be loaded; use a kprof that is not static, and on Debian install libdebuginfod1");
	return library;
}

char *debuginfod_fetch(const char *build_id, bool code)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	void *library = urls && *urls ? load_library() : NULL, *client;
	int (*find)(void *client, const char *id, int id_size, char **path);
	void (*end)(void *client);
	void *(*begin)(void);
	char *path = NULL;
	int fd;

	if (!library)
		return NULL;
	begin = dlsym(library, "debuginfod_begin");
	end = dlsym(library, "debuginfod_end");
	find = dlsym(library, code ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");
	client = begin && end && find ? begin() : NULL;
	if (!client)
		return NULL;
	fd = find(client, build_id, 0, &path); /* a size of 0 means hex */
	end(client);
	if (fd < 0)
		return NULL;
	close(fd);
	return path;
}
