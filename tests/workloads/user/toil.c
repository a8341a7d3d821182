// SPDX-License-Identifier: GPL-2.0
/*
 * toil LOAD PROCESSES WARM-UP SECONDS: each process works on a CPU of its own. After warming up,
 * they count their rounds of work for that long. Prints the rounds in a second.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

#define SHORT_PROGRAM "/tmp/true"
#define CHECK(call) ((call) < 0 ? err(1, #call) : (void)0)

static int pipe_ends[2], sockets[2], udp[2], file, program;
static uint64_t rounds;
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

/* A socket too, path walks, a file in memory, /proc and a page fault. None of them sleeps. */
static __attribute__((noipa)) void use_everything(void)
{
	struct stat st;
	int status;

	use_a_pipe();
	CHECK(status = open("/proc/self/stat", O_RDONLY));
	CHECK(read(status, buffer, sizeof(buffer)));
	CHECK(close(status));
	CHECK(write(sockets[1], buffer, 512));
	CHECK(read(sockets[0], buffer, 512));
	CHECK(stat("/sys/kernel/mm", &st));
	CHECK(ftruncate(file, 0));
	CHECK(pwrite(file, buffer, sizeof(buffer), 0));
	*(volatile char *)page = 1;
	CHECK(madvise(page, sizeof(page), MADV_DONTNEED));
}

/*
 * It is linked with the C library, and ends at once. The benchmarks turn random addresses off, since
 * they change its cost. So the stack's limit moves its libraries, in the same way in each run.
 */
static void run_a_program(void)
{
	const rlim_t stack = (256 << 20) + rounds * 4097 % 65536 * sizeof(page);
	pid_t child = fork();
	int status;

	CHECK(child);
	if (!child) {
		CHECK(setrlimit(RLIMIT_STACK, &(struct rlimit){ stack, stack }));
		execle(SHORT_PROGRAM, "true", NULL, (char *[]){ "LD_LIBRARY_PATH=/tmp", NULL });
		_exit(1);
	}
	CHECK(waitpid(child, &status, 0));
	if (status)
		errx(1, SHORT_PROGRAM " failed");
}

/* About 2,000 times a second, at 8 ns an instruction. */
static void map_code(void)
{
	void *code = mmap(NULL, sizeof(page), PROT_READ | PROT_EXEC, MAP_PRIVATE, program,
			  rounds % 3 * sizeof(page));

	CHECK(munmap(code, sizeof(page)));
	burn(28000);
}

/* Between the two NICs that the tests' connect_nics sets up. */
static void open_udp(void)
{
	const struct sockaddr_in far = { AF_INET, htons(9), { inet_addr("10.0.0.2") }, {} };

	CHECK(udp[0] = socket(AF_INET, SOCK_DGRAM, 0));
	CHECK(connect(udp[0], (const struct sockaddr *)&far, sizeof(far)));
	CHECK(setns(open("/run/netns/far", O_RDONLY), CLONE_NEWNET));
	CHECK(udp[1] = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0));
	CHECK(bind(udp[1], (const struct sockaddr *)&far, sizeof(far)));
}

/* It never waits, so the CPU sets the rate. */
static void send_a_packet(void)
{
	if (!udp[0])
		open_udp();
	CHECK(write(udp[0], buffer, 64));
	while (read(udp[1], buffer, 64) > 0)
		;
}

static const struct load {
	const char *name;
	void (*round)(void);
} loads[] = {
	{ "spin", spin },
	{ "pipe", use_a_pipe },
	{ "mixed", use_everything },
	{ "short", run_a_program },
	{ "mmap", map_code },
	{ "udp", send_a_packet },
	{},
};

static void settle_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK(sched_setaffinity(0, sizeof(set), &set));
	CHECK(pipe(pipe_ends));
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	CHECK(file = memfd_create("toil", 0));
	CHECK(program = open("/proc/self/exe", O_RDONLY));
}

static void ring(int signal)
{
	rung = signal;
}

/* By an alarm, so that a spin has no samples outside this program. */
static double rate_until(uint64_t end, void (*round)(void))
{
	uint64_t now = now_ns(), us = end > now + 1000 ? (end - now) / 1000 : 1;
	struct itimerval alarm = { .it_value = { us / 1000000, us % 1000000 } };

	rung = 0;
	signal(SIGALRM, ring);
	CHECK(setitimer(ITIMER_REAL, &alarm, NULL));
	for (rounds = 0; !rung; rounds++)
		round();
	return rounds * 1e9 / (now_ns() - now);
}

int main(int argc, char **argv)
{
	uint64_t *sum = mmap(NULL, sizeof(*sum), PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const struct load *load = loads;
	uint64_t start;
	int status;

	while (argc == 5 && load->name && strcmp(load->name, argv[1]))
		load++;
	if (argc != 5 || !load->name)
		return 2;
	start = now_ns() + atof(argv[3]) * 1e9;
	for (int cpu = 0; cpu < atoi(argv[2]); cpu++) {
		if (fork())
			continue;
		settle_on(cpu);
		rate_until(start, load->round);
		__atomic_add_fetch(sum, 1e6 * rate_until(start + atof(argv[4]) * 1e9, load->round),
				   __ATOMIC_RELAXED);
		return 0;
	}
	while (wait(&status) > 0)
		if (status)
			return 1;
	printf("%f\n", *sum / 1e6);
	return 0;
}
