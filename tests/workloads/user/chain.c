// SPDX-License-Identifier: GPL-2.0
/*
 * chain ROLE MILLISECONDS: one of three programs that talk over loopback and share a library.
 * The client sleeps between requests. The server works without pause, and answers in passing.
 * The relay passes requests on and works between them, at low priority on the server's CPU.
 *
 * Each prints, in nanoseconds: its lifetime, its CPU time in its own code, in the library and
 * in all, and from /proc/self/schedstat its time on a CPU and waiting for one.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"
#include "lib/shared.h"

#define SERVER_PORT 7001
#define RELAY_PORT 7002

static uint64_t own_ns, library_ns;

static __attribute__((noipa)) void work(uint64_t own_loops, uint64_t library_loops)
{
	uint64_t start = cpu_ns(), middle;

	burn(own_loops);
	middle = cpu_ns();
	shared_work(library_loops);
	own_ns += middle - start;
	library_ns += cpu_ns() - middle;
}

static int open_port(uint16_t port)
{
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, {} };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "port %u", port);
	return fd;
}

static void send_to(int fd, uint16_t port, char message)
{
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, {} };

	sendto(fd, &message, 1, 0, (struct sockaddr *)&address, sizeof(address));
}

static void client(int fd)
{
	work(50000, 100000);
	send_to(fd, RELAY_PORT, '?');
	usleep(20000);
}

static void relay(int fd)
{
	char message;

	while (recv(fd, &message, 1, MSG_DONTWAIT) > 0)
		if (message == '?')
			send_to(fd, SERVER_PORT, message);
	work(1000000, 3000000);
}

static void server(int fd)
{
	char message;

	while (recv(fd, &message, 1, MSG_DONTWAIT) > 0)
		send_to(fd, RELAY_PORT, '!');
	work(3000000, 1000000);
}

static void read_schedstat(unsigned long long *running, unsigned long long *waiting)
{
	FILE *file = fopen("/proc/self/schedstat", "r");

	if (!file || fscanf(file, "%llu %llu", running, waiting) != 2)
		err(1, "schedstat");
	fclose(file);
}

int main(int argc, char **argv)
{
	unsigned long long running, waiting;
	void (*step)(int fd);
	uint64_t start;
	int fd;

	if (argc != 3)
		return 2;

	/* Its life began before main(). */
	read_schedstat(&running, &waiting);
	start = now_ns() - running - waiting;
	step = !strcmp(argv[1], "client") ? client : !strcmp(argv[1], "relay") ? relay : server;
	fd = open_port(step == client ? 0 : step == relay ? RELAY_PORT : SERVER_PORT);
	if (step == relay && nice(5) < 0)
		err(1, "nice");
	while (now_ns() < start + atoi(argv[2]) * UINT64_C(1000000))
		step(fd);

	read_schedstat(&running, &waiting);
	printf("%llu %llu %llu %llu %llu %llu\n", (unsigned long long)(now_ns() - start),
	       (unsigned long long)own_ns, (unsigned long long)library_ns,
	       (unsigned long long)cpu_ns(), running, waiting);
	return 0;
}
