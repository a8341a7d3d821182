// SPDX-License-Identifier: GPL-2.0
/*
 * hoard LIBRARY...: loads them all, and then works in each in turn.
 * With -u first, it then unloads them, says so, and waits to be killed.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	bool unload = argc > 1 && !strcmp(argv[1], "-u");
	void **libraries = calloc(argc, sizeof(*libraries));
	int first = 1 + unload;

	if (!libraries)
		err(1, "calloc");
	for (int i = first; i < argc; i++)
		if (!(libraries[i] = dlopen(argv[i], RTLD_NOW)))
			errx(1, "%s", dlerror());
	for (int i = first; i < argc; i++) {
		void (*work)(uint64_t) = dlsym(libraries[i], "shared_work");

		work(100000000 / argc);
	}
	for (int i = first; unload && i < argc; i++)
		dlclose(libraries[i]);
	free(libraries);
	if (unload && puts("unloaded") >= 0 && !fflush(stdout))
		pause();
	return 0;
}
