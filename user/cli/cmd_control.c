// SPDX-License-Identifier: GPL-2.0
/* kprof start, stop and reset, which act on the load-time run. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "capture/device.h"
#include "cli/subcommands.h"

static struct error *on_device(struct error *(*action)(int fd))
{
	int fd;
	struct error *err = device_open(DEVICE_PATH, O_RDWR, &fd);

	if (err)
		return err;
	err = action(fd);
	close(fd);
	return err;
}

/* Settings that change reset the counts, so those that do not are left alone. */
static struct error *configure(int fd, const struct options *options)
{
	struct kprof_config old, new;
	struct error *err = device_get_config(fd, &old);

	new = old;
	err = err ?: apply_sampling_options(&new, options);
	if (err || !memcmp(&old, &new, sizeof(old)))
		return err ?: device_start(fd);
	return device_set_config(fd, &new, true);
}

static struct error *run_start(struct options *options)
{
	struct kprof_config trial = {};
	int fd;
	struct error *err =
		apply_sampling_options(&trial, options) ?: device_open(DEVICE_PATH, O_RDWR, &fd);

	if (err)
		return err;
	err = configure(fd, options);
	close(fd);
	return err;
}

static struct error *run_stop(struct options *options UNUSED)
{
	return on_device(device_stop);
}

static struct error *run_reset(struct options *options UNUSED)
{
	return on_device(device_reset);
}

const struct subcommand start_command = {
	.name = "start",
	.operands = "",
	.summary = "Start the load-time run; new settings reset its counts",
	.example = "kprof start --source nmi",
	.options = { SAMPLING_OPTIONS },
	.run = run_start,
};

const struct subcommand stop_command = {
	.name = "stop",
	.operands = "",
	.summary = "Stop the load-time run, and keep its counts",
	.example = "kprof stop; kprofread",
	.run = run_stop,
};

const struct subcommand reset_command = {
	.name = "reset",
	.operands = "",
	.summary = "Reset the load-time run's counts",
	.example = "kprof reset; sleep 10; kprof irq",
	.run = run_reset,
};
