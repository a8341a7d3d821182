// SPDX-License-Identifier: GPL-2.0
/*
 * toil spin|pipe|mixed PROCESSES WARM-UP SECONDS: each process works on a CPU of its own. After
 * warming up, they count their rounds of work for that long. Prints the rounds in a second.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

#define CHECK(call) ((call) < 0 ? err(1, #call) : (void)0)

static int pipe_ends[2], sockets[2], file;
static volatile sig_atomic_t rung;
static char buffer[4096], page[4096] __attribute__((aligned(4096)));

static void spin(void)
{
	burn(10000);
}

static __attribute__((noipa)) void use_a_pipe(void)
{
	CHECK(write(pipe_ends[1], buffer, sizeof(buffer)));
	CHECK(read(pipe_ends[0], buffer, sizeof(buffer)));
}

/* A socket too, path walks, a file in memory and a page fault. None of them sleeps. */
static __attribute__((noipa)) void use_everything(void)
{
	struct stat st;

	use_a_pipe();
	CHECK(write(sockets[1], buffer, 512));
	CHECK(read(sockets[0], buffer, 512));
	CHECK(stat("/sys/kernel/mm", &st));
	CHECK(ftruncate(file, 0));
	CHECK(pwrite(file, buffer, sizeof(buffer), 0));
	*(volatile char *)page = 1;
	CHECK(madvise(page, sizeof(page), MADV_DONTNEED));
}

static void settle_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK(sched_setaffinity(0, sizeof(set), &set));
	CHECK(pipe(pipe_ends));
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	CHECK(file = memfd_create("toil", 0));
}

static void ring(int signal)
{
	rung = signal;
}

/* By an alarm, so that a spin has no samples outside this program. */
static uint64_t rounds_until(uint64_t end, void (*round)(void))
{
	uint64_t now = now_ns(), us = end > now + 1000 ? (end - now) / 1000 : 1, rounds = 0;
	struct itimerval alarm = { .it_value = { us / 1000000, us % 1000000 } };

	rung = 0;
	signal(SIGALRM, ring);
	CHECK(setitimer(ITIMER_REAL, &alarm, NULL));
	for (; !rung; rounds++)
		round();
	return rounds;
}

int main(int argc, char **argv)
{
	uint64_t *sum = mmap(NULL, sizeof(*sum), PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	uint64_t start;
	void (*round)(void);
	int status;

	if (argc != 5)
		return 2;
	start = now_ns() + atof(argv[3]) * 1e9;
	round = !strcmp(argv[1], "spin") ? spin :
		!strcmp(argv[1], "pipe") ? use_a_pipe :
					   use_everything;
	for (int cpu = 0; cpu < atoi(argv[2]); cpu++) {
		if (fork())
			continue;
		settle_on(cpu);
		rounds_until(start, round);
		__atomic_add_fetch(sum, rounds_until(start + atof(argv[4]) * 1e9, round),
				   __ATOMIC_RELAXED);
		return 0;
	}
	while (wait(&status) > 0)
		if (status)
			return 1;
	printf("%f\n", *sum / atof(argv[4]));
	return 0;
}
