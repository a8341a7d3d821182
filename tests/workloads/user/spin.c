// SPDX-License-Identifier: GPL-2.0
/* spin LOOPS: a fixed amount of user-mode work. Prints the nanoseconds that it took. */
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

int main(int argc, char **argv)
{
	uint64_t loops = argc > 1 ? strtoull(argv[1], NULL, 10) : UINT64_MAX;
	uint64_t start = now_ns();

	burn(loops);
	printf("%llu\n", (unsigned long long)(now_ns() - start));
	return 0;
}
