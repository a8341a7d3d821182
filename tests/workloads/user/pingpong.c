// SPDX-License-Identifier: GPL-2.0
/* pingpong ROUNDS: two processes wake each other through pipes. Prints nanoseconds and switches. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

static long switches(int who)
{
	struct rusage usage;

	getrusage(who, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

int main(int argc, char **argv)
{
	int there[2], back[2], rounds = argc > 1 ? atoi(argv[1]) : 0;
	uint64_t start = now_ns();
	long before = switches(RUSAGE_SELF);
	char ball = 0;
	pid_t child;

	if (pipe(there) || pipe(back) || (child = fork()) < 0)
		return 1;
	while (rounds--)
		if (child ? write(there[1], &ball, 1) != 1 || read(back[0], &ball, 1) != 1 :
			    read(there[0], &ball, 1) != 1 || write(back[1], &ball, 1) != 1)
			return 1;
	if (!child)
		return 0;
	wait(NULL);
	printf("%llu %ld\n", (unsigned long long)(now_ns() - start),
	       switches(RUSAGE_SELF) - before + switches(RUSAGE_CHILDREN));
	return 0;
}
