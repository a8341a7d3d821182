// SPDX-License-Identifier: GPL-2.0
/*
 * mixed MILLISECONDS OWN LIBRARY LIBC KERNEL: works in those four places, by those
 * weights, for that much CPU time. Prints the CPU time of each.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "clock.h"
#include "lib/shared.h"

#define NR_PARTS 4

static char buffer[1 << 18];

static __attribute__((noipa)) void own_work(void)
{
	burn(500000);
}

static __attribute__((noipa)) void library_work(void)
{
	shared_work(500000);
}

static __attribute__((noipa)) void libc_work(void)
{
	for (int i = 0; i < 8; i++) {
		if (memchr(buffer + sizeof(buffer) / 2, 1, sizeof(buffer) / 2))
			abort();
		__asm__ volatile("" ::: "memory");
	}
}

static __attribute__((noipa)) void kernel_work(void)
{
	if (getrandom(buffer, sizeof(buffer) / 2, GRND_INSECURE) < 0)
		abort();
}

int main(int argc, char **argv)
{
	static void (*const parts[NR_PARTS])(void) = { own_work, library_work, libc_work,
						       kernel_work };
	uint64_t spent[NR_PARTS] = {}, end;

	if (argc != 2 + NR_PARTS)
		return 2;
	end = cpu_ns() + atoi(argv[1]) * UINT64_C(1000000);
	while (cpu_ns() < end) {
		for (int i = 0; i < NR_PARTS; i++) {
			uint64_t start = cpu_ns();

			for (int n = atoi(argv[2 + i]); n; n--)
				parts[i]();
			spent[i] += cpu_ns() - start;
		}
	}
	for (int i = 0; i < NR_PARTS; i++)
		printf("%llu%c", (unsigned long long)spent[i], i + 1 < NR_PARTS ? ' ' : '\n');
	return 0;
}
