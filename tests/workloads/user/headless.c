// SPDX-License-Identifier: GPL-2.0
/* Its main thread exits, and another goes on working. */
#include <pthread.h>

#include "clock.h"

static __attribute__((noipa)) void *survivor_work(void *unused)
{
	burn(UINT64_MAX);
	return unused;
}

int main(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, survivor_work, NULL))
		return 1;
	pthread_exit(NULL);
}
