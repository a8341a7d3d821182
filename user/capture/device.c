// SPDX-License-Identifier: GPL-2.0
/* Talks to /dev/kprof, and says what to do when it refuses. */
#include "capture/device.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <linux/kprof.h>
#include <linux/major.h>

#include "base/input.h"

static bool is_misc_device(const struct stat *st)
{
	return S_ISCHR(st->st_mode) && major(st->st_rdev) == MISC_MAJOR;
}

bool names_device(const char *path)
{
	struct stat st;

	return !strcmp(path, DEVICE_PATH) || (!stat(path, &st) && is_misc_device(&st));
}

bool is_device(int fd)
{
	struct kprof_state state = { .size = sizeof(state) };
	struct stat st;

	return !fstat(fd, &st) && is_misc_device(&st) && !ioctl(fd, KPROF_IOC_GET_STATE, &state);
}

static bool is_locked_down(void)
{
	struct input modes;
	struct error *err = input_read(&modes, "/sys/kernel/security/lockdown");
	bool locked = !err && strstr(modes.data, "[confidentiality]");

	error_free(err);
	input_free(&modes);
	return locked;
}

static const char *open_remedy(int code)
{
	if (code == ENOENT && !access("/sys/module/kprof", F_OK))
		return "the module is loaded, so mount devtmpfs on /dev";
	if (code == ENOENT || code == ENODEV || code == ENXIO)
		return "the module is not loaded, so run 'insmod kprof.ko' as root";
	if (code == EPERM && is_locked_down())
		return "lockdown forbids profiling the kernel, so boot without lockdown=confidentiality";
	if (code == EPERM && !geteuid())
		return "run as root outside any container, on a kernel that is not in confidentiality lockdown";
	if (code == EPERM || code == EACCES)
		return "run as root";
	return "see dmesg for the cause";
}

struct error *device_open(const char *path, int flags, int *fd)
{
	int code;

	*fd = open(path, flags | O_CLOEXEC | O_NOCTTY);
	code = errno;
	if (*fd < 0)
		return error_with_code(code, "cannot open %s: %s; %s", path, strerror(code),
				       open_remedy(code));
	if (is_device(*fd))
		return NULL;
	close(*fd);
	*fd = -1;
	return error_new(
		"%s is not kprof's device; give the one that 'insmod kprof.ko' makes, and remove any file in its way",
		path);
}

/* A source that will not start leaves its reason in the state. */
static struct error *command(int fd, unsigned long request, void *argument, const char *action)
{
	struct kprof_state state = { .size = sizeof(state) };
	const char *remedy = "see dmesg, and use the commands that came with the module";
	int code;

	if (!ioctl(fd, request, argument))
		return NULL;
	code = errno;
	if (code == EBUSY && !ioctl(fd, KPROF_IOC_GET_STATE, &state) &&
	    state.flags & KPROF_STATE_HELD)
		return error_with_code(
			code,
			"cannot %s: a recording by %s (pid %u) holds the sampler; wait for it, or end it",
			action, state.holder, state.holder_pid);
	if (code == ENXIO)
		remedy = "choose CPUs that this machine has";
	else if (code != EINVAL && code != ERANGE && !ioctl(fd, KPROF_IOC_GET_STATE, &state) &&
		 *state.refusal)
		return error_with_code(code, "cannot %s: %s", action, state.refusal);
	else if (code == ENOMEM)
		remedy = "free some memory, or sample fewer CPUs";
	return error_with_code(code, "cannot %s: %s; %s", action, strerror(code), remedy);
}

struct error *device_get_config(int fd, struct kprof_config *config)
{
	*config = (struct kprof_config){ .size = sizeof(*config) };
	return command(fd, KPROF_IOC_GET_CONFIG, config, "read the sampler's settings");
}

struct error *device_set_config(int fd, struct kprof_config *config, bool start)
{
	if (start)
		config->flags |= KPROF_CONFIG_START;
	return command(fd, KPROF_IOC_SET_CONFIG, config, "change the sampler's settings");
}

struct error *device_record(int fd, struct kprof_config *config)
{
	return command(fd, KPROF_IOC_RECORD, config, "record");
}

struct error *device_make_rings(int fd, struct kprof_rings *rings)
{
	if (!ioctl(fd, KPROF_IOC_RINGS, rings))
		return NULL;
	return error_with_code(
		errno, "cannot get %u MiB for copies of stacks: %s; record with --unwind fp",
		(rings->ring_bytes >> 10) * rings->count >> 10, strerror(errno));
}

bool device_copy_sleeper(int fd, uint32_t tid, uint64_t ticket, struct kprof_copy *copy)
{
	struct kprof_sleeper request = { sizeof(request), tid, ticket, (uintptr_t)copy };

	return !ioctl(fd, KPROF_IOC_SLEEPER, &request);
}

struct error *device_drain(int fd, struct input *snapshot)
{
	struct kprof_snapshot_request request = { sizeof(request), KPROF_SNAPSHOT_RESET };

	return command(fd, KPROF_IOC_SNAPSHOT, &request, "take a snapshot") ?:
		       input_refill(snapshot, fd, DEVICE_PATH);
}

struct error *device_start(int fd)
{
	return command(fd, KPROF_IOC_START, NULL, "start sampling");
}

struct error *device_stop(int fd)
{
	return command(fd, KPROF_IOC_STOP, NULL, "stop sampling");
}

struct error *device_reset(int fd)
{
	return command(fd, KPROF_IOC_RESET, NULL, "reset the profile");
}

struct error *device_multiply_rate(int fd, uint32_t multiplier)
{
	struct kprof_config config;
	struct kprof_state state = { .size = sizeof(state) };
	struct error *err;
	uint64_t hz;

	err = command(fd, KPROF_IOC_GET_STATE, &state, "read the sampler's state") ?:
		      device_get_config(fd, &config);
	if (err)
		return err;

	hz = (uint64_t)state.base_hz * multiplier;
	if (hz > KPROF_MAX_HZ)
		return error_new(
			"%u times %u Hz is past the limit of %d Hz; give a multiplier of at most %u",
			multiplier, state.base_hz, KPROF_MAX_HZ, KPROF_MAX_HZ / state.base_hz);
	config.hz = hz;
	return device_set_config(fd, &config, false);
}
