// SPDX-License-Identifier: GPL-2.0
/* cycles COUNT PARAMETERS: loads the module, samples, records and unloads it, again and again. */
#include "client.h"

static void sample_a_little(int fd, struct totals *totals)
{
	for (volatile int i = 0; i < 200000; i++)
		;
	usleep(1000);
	REQUIRE(!take_snapshot(fd, 0, totals));
}

int main(int argc, char **argv)
{
	struct totals loaded = {}, recorded = {};
	int file = open(MODULE_FILE, O_RDONLY);
	struct kprof_config config;

	REQUIRE(argc == 3 && file >= 0);
	for (int left = atoi(argv[1]); left > 0; left--) {
		int fd;

		REQUIRE(!load_module(file, argv[2]));
		fd = open(DEVICE, O_RDWR);
		REQUIRE(fd >= 0);
		sample_a_little(fd, &loaded);
		fullest_recording(fd, &config);
		REQUIRE(!ioctl(fd, KPROF_IOC_RECORD, &config));
		sample_a_little(fd, &recorded);
		REQUIRE(unload_module() == EWOULDBLOCK);
		close(fd);
		REQUIRE(!unload_module());
	}
	REQUIRE(loaded.taken && recorded.taken);
	printf("figure: %s loads, with %ju samples and %ju waits\n", argv[1],
	       (uintmax_t)(loaded.taken + recorded.taken), (uintmax_t)recorded.waits);
	return 0;
}
