// SPDX-License-Identifier: GPL-2.0
/* Checks the device's contract from C: errnos, growing structs, and read-and-reset. */
#include <sys/mman.h>

#include "../user/clock.h"
#include "client.h"

#define REFUSED(fd, command, arg, code) REQUIRE(ioctl(fd, command, arg) < 0 && errno == (code))

static void refuse_bad_configs(int fd, const struct kprof_config *good)
{
	struct {
		struct kprof_config config;
		uint64_t future;
	} grown = { *good, 1 };
	struct kprof_config bad;

#define REFUSED_WITH(change, code) \
	(bad = *good, change, REFUSED(fd, KPROF_IOC_SET_CONFIG, &bad, code))
	REFUSED_WITH(bad.size = 0, EINVAL);
	REFUSED_WITH(bad.size = sizeof(bad) - 1, EINVAL);
	REFUSED_WITH(bad.size = UINT32_MAX, E2BIG);
	REFUSED_WITH(bad.flags = 1U << 31, EINVAL);
	REFUSED_WITH(bad.source = KPROF_NR_SOURCES, EINVAL);
	REFUSED_WITH(bad.hz = 0, ERANGE);
	REFUSED_WITH(bad.hz = KPROF_MAX_HZ + 1, ERANGE);
	REFUSED_WITH(memset(bad.cpus, 0, sizeof(bad.cpus)), ENXIO);
	grown.config.size = sizeof(grown);
	REFUSED(fd, KPROF_IOC_SET_CONFIG, &grown, E2BIG);

	REQUIRE(!ioctl(fd, KPROF_IOC_GET_CONFIG, &grown));
	REQUIRE(!memcmp(&grown.config, good, sizeof(*good)) && !grown.future);
}

static void bad_requests_change_nothing(int fd)
{
	struct kprof_snapshot_request request = { sizeof(request), KPROF_SNAPSHOT_RESET };
	struct kprof_config config = { .size = sizeof(config) };
	int reader = open(DEVICE, O_RDONLY);
	struct totals before = {}, after = {};

	REQUIRE(!take_snapshot(fd, 0, &before));
	REQUIRE(!ioctl(fd, KPROF_IOC_GET_CONFIG, &config));
	refuse_bad_configs(fd, &config);
	REFUSED(fd, _IO(KPROF_IOC_TYPE, 0x7f), NULL, ENOTTY);
	REFUSED(fd, KPROF_IOC_SET_CONFIG, NULL, EFAULT);
	REFUSED(fd, KPROF_IOC_GET_STATE, NULL, EFAULT);
	REFUSED(reader, KPROF_IOC_SET_CONFIG, &config, EBADF);
	REFUSED(reader, KPROF_IOC_RESET, NULL, EBADF);
	REFUSED(reader, KPROF_IOC_STOP, NULL, EBADF);
	REFUSED(reader, KPROF_IOC_SNAPSHOT, &request, EBADF);
	request.flags = 1U << 31;
	REFUSED(fd, KPROF_IOC_SNAPSHOT, &request, EINVAL);
	REQUIRE(!take_snapshot(fd, 0, &after));
	REQUIRE(!memcmp(before.run_id, after.run_id, sizeof(before.run_id)));
	REQUIRE(after.duration_ns > before.duration_ns);
	close(reader);
}

/* Each period has one sample, so the pieces must hold as many as the time they cover. */
static void read_and_reset_loses_nothing(int fd)
{
	struct kprof_config config = { .size = sizeof(config) };
	struct totals sum = {};
	uint64_t start, end;
	int64_t surplus;

	REQUIRE(!ioctl(fd, KPROF_IOC_STOP));
	REQUIRE(!ioctl(fd, KPROF_IOC_GET_CONFIG, &config));
	memset(config.cpus, 0, sizeof(config.cpus));
	config.cpus[0] = 1;
	REQUIRE(!ioctl(fd, KPROF_IOC_SET_CONFIG, &config));

	start = now_ns();
	REQUIRE(!ioctl(fd, KPROF_IOC_START));
	for (int i = 0; i < 200; i++) {
		REQUIRE(!take_snapshot(fd, KPROF_SNAPSHOT_RESET, &sum));
		usleep(1000);
	}
	REQUIRE(!ioctl(fd, KPROF_IOC_STOP));
	end = now_ns();
	REQUIRE(!take_snapshot(fd, KPROF_SNAPSHOT_RESET, &sum));

	/* The first and last period may be partial. */
	surplus = sum.taken + sum.missed - sum.active_ns * config.hz / 1000000000;
	REQUIRE(sum.active_ns >= 200000000 && sum.active_ns <= end - start);
	REQUIRE(llabs(surplus) <= 2);
}

static void bad_rings_are_refused(void)
{
	struct kprof_sleeper self = { sizeof(self), getpid(),
				      KPROF_FRAME_TICKET | KPROF_TICKET_SLEEPER, 0 };
	int fd = open(DEVICE, O_RDWR), reader = open(DEVICE, O_RDONLY);
	size_t bytes = getpagesize() + KPROF_MIN_RING_BYTES;
	struct kprof_config config = { .size = sizeof(config) };
	struct kprof_rings bad;
	void *memory;

#define RINGS_REFUSED(change, code) \
	(bad = SMALL_RINGS, change, REFUSED(fd, KPROF_IOC_RINGS, &bad, code))
#define MAP(size, flags) mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0)
	RINGS_REFUSED(bad.flags = 1, EINVAL);
	RINGS_REFUSED(bad.ring_bytes++, EINVAL);
	RINGS_REFUSED(bad.ring_bytes /= 2, ERANGE);
	RINGS_REFUSED(bad.count = 0, ERANGE);
	RINGS_REFUSED(bad.count = UINT32_MAX, ERANGE);
	REFUSED(reader, KPROF_IOC_RINGS, &SMALL_RINGS, EBADF);
	REQUIRE(MAP(bytes, MAP_SHARED) == MAP_FAILED && errno == ENODEV);
	REQUIRE(!ioctl(fd, KPROF_IOC_GET_CONFIG, &config));
	config.flags |= KPROF_CONFIG_STACKS | KPROF_CONFIG_IDS | KPROF_CONFIG_COPIES;
	REFUSED(fd, KPROF_IOC_RECORD, &config, EINVAL);

	REQUIRE(!ioctl(fd, KPROF_IOC_RINGS, &SMALL_RINGS));
	REFUSED(fd, KPROF_IOC_RINGS, &SMALL_RINGS, EEXIST);
	REQUIRE(MAP(2 * bytes, MAP_SHARED) == MAP_FAILED && MAP(bytes, MAP_PRIVATE) == MAP_FAILED);
	memory = MAP(bytes, MAP_SHARED);
	REQUIRE(memory != MAP_FAILED && !ioctl(fd, KPROF_IOC_RECORD, &config));
	REFUSED(fd, KPROF_IOC_SLEEPER, &self, ESTALE);
	REFUSED(reader, KPROF_IOC_SLEEPER, &self, EPERM);
	REQUIRE(!close(fd) && !close(reader) && !munmap(memory, bytes));
}

int main(void)
{
	int fd = open(DEVICE, O_RDWR);

	REQUIRE(fd >= 0);
	bad_requests_change_nothing(fd);
	read_and_reset_loses_nothing(fd);
	bad_rings_are_refused();
	return 0;
}
