// SPDX-License-Identifier: GPL-2.0
/* Works in a named thread, then in a forked child that makes no exec, and then becomes spin. */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

#define LOOPS 50000000

static __attribute__((noipa)) void *thread_work(void *unused)
{
	prctl(PR_SET_NAME, "helper");
	burn(LOOPS);
	return unused;
}

static __attribute__((noipa)) void child_work(void)
{
	burn(LOOPS);
}

int main(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, thread_work, NULL) || pthread_join(thread, NULL))
		return 1;
	if (!fork()) {
		child_work();
		return 0;
	}
	wait(NULL);
	return execlp("spin", "spin", "50000000", NULL);
}
