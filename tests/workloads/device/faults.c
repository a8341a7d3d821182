// SPDX-License-Identifier: GPL-2.0
/*
 * faults PARAMETERS [fragmented]: fails each allocation and each copy of the load, the open and
 * every request in turn. A call must then work or change nothing. "fragmented" also subjects
 * those calls to the faults that are set up for filtered tasks.
 */
#include "client.h"

static const char *parameters;
static int module_file, fail_nth, make_it_fail = -1, device;
static struct kprof_config config;

static void arm(unsigned int nth)
{
	char text[16];

	REQUIRE(make_it_fail < 0 || write(make_it_fail, "1", 1) == 1);
	REQUIRE(write(fail_nth, text, sprintf(text, "%u", nth)) > 0);
}

/* Returns whether the fault had struck. It can strike these two calls as well. */
static bool disarm(void)
{
	char left[16] = {};
	bool struck = pread(fail_nth, left, sizeof(left) - 1, 0) > 0 && !atoi(left);

	while (write(fail_nth, "0", 1) != 1)
		;
	REQUIRE(make_it_fail < 0 || write(make_it_fail, "0", 1) == 1);
	return struck;
}

static int load(void)
{
	return load_module(module_file, parameters);
}

static void after_load(int error)
{
	int fd = open(DEVICE, O_RDONLY);

	REQUIRE((fd < 0) == !!error);
	if (error)
		return;
	read_snapshot(fd, &(struct totals){});
	close(fd);
	REQUIRE(!unload_module());
}

static int open_and_read(void)
{
	int fd = open(DEVICE, O_RDONLY), error;
	char byte;

	if (fd < 0)
		return errno;
	error = read(fd, &byte, 1) < 0 ? errno : 0;
	close(fd);
	return error;
}

static int request(unsigned long command, void *argument)
{
	return ioctl(device, command, argument) ? errno : 0;
}

static int get_state(void)
{
	return request(KPROF_IOC_GET_STATE,
		       &(struct kprof_state){ .size = sizeof(struct kprof_state) });
}

static int get_config(void)
{
	return request(KPROF_IOC_GET_CONFIG, &(struct kprof_config){ .size = sizeof(config) });
}

static int set_config(void)
{
	struct kprof_config plain = config;

	plain.flags = KPROF_CONFIG_START;
	return request(KPROF_IOC_SET_CONFIG, &plain);
}

static int stop_and_start(void)
{
	return request(KPROF_IOC_STOP, NULL) ?: request(KPROF_IOC_START, NULL);
}

static int reset(void)
{
	return request(KPROF_IOC_RESET, NULL);
}

static int drain(void)
{
	return request(KPROF_IOC_SNAPSHOT,
		       &(struct kprof_snapshot_request){ 8, KPROF_SNAPSHOT_RESET });
}

/* Closing the descriptor ends the recording, and resumes the load-time run. */
static int record_and_close(void)
{
	int fd = open(DEVICE, O_RDWR), error;

	if (fd < 0)
		return errno;
	error = ioctl(fd, KPROF_IOC_RINGS, &SMALL_RINGS) || ioctl(fd, KPROF_IOC_RECORD, &config) ?
			errno :
			0;
	close(fd);
	return error;
}

static uint8_t run_id[16];

static void after_request(int error)
{
	struct totals totals = {};

	REQUIRE(!ioctl(device, KPROF_IOC_START) && !take_snapshot(device, 0, &totals));
	REQUIRE(totals.flags & KPROF_RUN_RUNNING);
	REQUIRE(!error || !memcmp(run_id, totals.run_id, sizeof(run_id)));
	memcpy(run_id, totals.run_id, sizeof(run_id));
}

static void fail_in_turn(const char *name, int (*call)(void), void (*check)(int error))
{
	unsigned int nth = 0, refusals = 0;
	bool struck;

	do {
		int error;

		arm(++nth);
		error = call();
		struck = disarm();
		errno = error;
		REQUIRE(!error || struck);
		refusals += !!error;
		check(error);
	} while (struck);
	printf("figure: %s: %u faults, %u refusals\n", name, nth - 1, refusals);
}

#define FAIL_IN_TURN(call) fail_in_turn(#call, call, after_request)

static void fail_run_requests(void)
{
	after_request(0);
	FAIL_IN_TURN(stop_and_start);
	FAIL_IN_TURN(reset);
	FAIL_IN_TURN(drain);
}

int main(int argc, char **argv)
{
	module_file = open(MODULE_FILE, O_RDONLY);
	fail_nth = open("/proc/self/fail-nth", O_RDWR);
	REQUIRE(argc >= 2 && module_file >= 0 && fail_nth >= 0);
	if (argc > 2)
		REQUIRE((make_it_fail = open("/proc/self/make-it-fail", O_WRONLY)) >= 0);
	parameters = argv[1];
	fail_in_turn("load", load, after_load);

	REQUIRE(!load());
	device = open(DEVICE, O_RDWR);
	while (!(config.flags & KPROF_CONFIG_LOCKS))
		fullest_recording(device, &config);
	fail_run_requests();
	FAIL_IN_TURN(open_and_read);
	FAIL_IN_TURN(get_state);
	FAIL_IN_TURN(get_config);
	FAIL_IN_TURN(set_config);
	FAIL_IN_TURN(record_and_close);
	REQUIRE(!request(KPROF_IOC_RECORD, &config));
	fail_run_requests();
	close(device);
	REQUIRE(!unload_module());
	return 0;
}
