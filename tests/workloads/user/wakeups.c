// SPDX-License-Identifier: GPL-2.0
/*
 * wakeups COUNT FILE: CPU 0 wakes a process called "woken" on CPU 1, each time a millisecond
 * after it has written to the file.
 * Prints the nanoseconds that passed in all between the calls to wake it and its running.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);
}

static int be_woken(int from, int to)
{
	uint64_t sent, total = 0;

	move_to(1);
	prctl(PR_SET_NAME, "woken");
	while (write(to, "", 1) == 1 && read(from, &sent, sizeof(sent)) == sizeof(sent))
		total += now_ns() - sent;
	printf("%llu\n", (unsigned long long)total);
	return 0;
}

int main(int argc, char **argv)
{
	int there[2], back[2], trigger;
	char ready;

	if (argc != 3 || (trigger = open(argv[2], O_WRONLY)) < 0 || pipe(there) || pipe(back))
		return 2;
	if (!fork()) {
		close(there[1]);
		return be_woken(there[0], back[1]);
	}
	move_to(0);
	for (int left = atoi(argv[1]); left && read(back[0], &ready, 1) == 1; left--) {
		uint64_t now;

		usleep(1000);
		if (write(trigger, "1", 1) < 0)
			err(1, "%s", argv[2]);
		usleep(1000);
		now = now_ns();
		if (write(there[1], &now, sizeof(now)) < 0)
			err(1, "write");
	}
	close(there[1]);
	wait(NULL);
	return 0;
}
