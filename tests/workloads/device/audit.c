// SPDX-License-Identifier: GPL-2.0
/*
 * audit read|reset|record: checks snapshot after snapshot until SIGTERM. "reset" empties the
 * load-time run each time; "record" holds a recording. With no argument, it checks its input.
 */
#include <signal.h>

#include "client.h"

static volatile sig_atomic_t ending;

static void end(int signal)
{
	ending = signal;
}

static void record(int fd)
{
	struct kprof_config config;

	fullest_recording(fd, &config);
	while (ioctl(fd, KPROF_IOC_RECORD, &config)) {
		REQUIRE(errno == EBUSY);
		usleep(10000);
	}
}

int main(int argc, char **argv)
{
	struct totals totals = {};
	unsigned int snapshots = 0;
	int fd, refusal;

	if (argc == 1) {
		read_snapshot(STDIN_FILENO, &totals);
		return 0;
	}
	signal(SIGTERM, end);
	fd = open(DEVICE, O_RDWR);
	REQUIRE(fd >= 0);
	if (!strcmp(argv[1], "record"))
		record(fd);
	puts("ready");
	fflush(stdout);
	do {
		usleep(100000);
		refusal = take_snapshot(fd, strcmp(argv[1], "read") ? KPROF_SNAPSHOT_RESET : 0,
					&totals);
		REQUIRE(!refusal || (refusal == EBUSY && !strcmp(argv[1], "reset")));
		snapshots += !refusal;
	} while (!ending || refusal);
	REQUIRE(totals.taken && totals.flags & (KPROF_RUN_RUNNING | KPROF_RUN_PAUSED));
	printf("figure: %s: %u snapshots balanced\n", argv[1], snapshots);
	return 0;
}
