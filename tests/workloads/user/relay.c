// SPDX-License-Identifier: GPL-2.0
/*
 * One stage of a pipeline, under a name of its own.
 *
 *	relay NAME				copies each byte as it comes
 *	relay NAME COUNT MICROSECONDS		sleeps that long before each byte that it writes
 *	relay NAME COUNT /dev/DISK		reads a block before each
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static char block[1 << 20] __attribute__((aligned(4096)));
	int disk = -1;

	if ((argc != 2 && argc != 4) || prctl(PR_SET_NAME, argv[1]))
		errx(2, "usage: relay NAME [COUNT MICROSECONDS|DISK]");
	if (argc == 4 && argv[3][0] == '/' && (disk = open(argv[3], O_RDONLY | O_DIRECT)) < 0)
		err(1, "%s", argv[3]);
	for (long left = argc == 4 ? atol(argv[2]) : -1; left; left--) {
		if (argc == 2 && read(STDIN_FILENO, block, 1) != 1)
			break;
		if (disk >= 0 && pread(disk, block, sizeof(block), 0) < 0)
			err(1, "%s", argv[3]);
		if (argc == 4 && disk < 0)
			usleep(atol(argv[3]));
		if (write(STDOUT_FILENO, block, 1) != 1)
			err(1, "write");
	}
	return 0;
}
