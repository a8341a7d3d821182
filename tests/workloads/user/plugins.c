// SPDX-License-Identifier: GPL-2.0
/* plugins LIBRARY...: loads, runs and unloads each in turn, five times. Prints each address used. */
#include <dlfcn.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	for (int round = 0; round < 5; round++) {
		for (int i = 1; i < argc; i++) {
			void *library = dlopen(argv[i], RTLD_NOW);
			void (*work)(uint64_t) = library ? dlsym(library, "shared_work") : NULL;

			if (!work) {
				warnx("%s", dlerror());
				return 1;
			}
			printf("%p\n", (void *)work);
			work(20000000 * i);
			dlclose(library);
		}
	}
	return 0;
}
