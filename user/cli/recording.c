// SPDX-License-Identifier: GPL-2.0
/* Gets the device, the settings and this process ready for a recording. */
#include "cli/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/log.h"
#include "capture/device.h"
#include "capture/procfs.h"
#include "cli/child.h"
#include "cli/subcommands.h"

/* So that it gets to open the files of a short process before that ends. */
#define RECORDER_NICENESS (-15)

/* Each drain and checkpoint needs the same buffers again. Keeping them spares the page faults. */
#define KEPT_BUFFER_BYTES (8 << 20)

/* Stopped, so that nothing goes on sampling after the recording. */
static bool load_module(void)
{
	static char *argv[] = { "modprobe", "-q", "kprof", "autostart=0", NULL };
	struct child modprobe;
	struct error *err = child_prepare(&modprobe, argv, true) ?: child_release(&modprobe);

	error_free(err);
	return !err && child_reap(&modprobe, true) && !modprobe.status;
}

static struct error *open_or_load(int *device)
{
	struct error *err = device_open(DEVICE_PATH, O_RDWR, device);

	if (!err || err->code != ENOENT || !access("/sys/module/kprof", F_OK) || !load_module())
		return err;
	error_free(err);
	log_note("loaded the module; 'modprobe -r kprof' unloads it");
	return device_open(DEVICE_PATH, O_RDWR, device);
}

static struct error *find_process(const struct options *options, uint32_t *pid)
{
	struct process_status status = {};
	uint64_t given = 0;
	struct error *err = option_integer(options, OPT_PID, 1, INT32_MAX, &given);

	if (!err && given && !procfs_status(given, &status))
		return error_new("there is no process %u; give the number of one that is running",
				 (uint32_t)given);
	*pid = status.process;
	return err;
}

/* Every mapped file stays open. */
static void prepare_process(void)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	setpriority(PRIO_PROCESS, 0, RECORDER_NICENESS);
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, KEPT_BUFFER_BYTES);
	mallopt(M_TRIM_THRESHOLD, 4 * KEPT_BUFFER_BYTES);
#endif
}

/* The source and the rate are the load-time run's, unless the flags say otherwise. */
static struct error *configure(int device, struct kprof_config *config,
			       const struct options *options)
{
	struct error *err = device_get_config(device, config);

	memset(config->cpus, 0xff, sizeof(config->cpus));
	if (option(options, OPT_STACKS))
		config->flags |= KPROF_CONFIG_STACKS;
	if (option(options, OPT_WALL))
		config->flags |= KPROF_CONFIG_WALL;
	err = err ?: apply_sampling_options(config, options);
	if (!err && option(options, OPT_WALL) &&
	    (option(options, OPT_CPUS) || config->source == KPROF_SOURCE_PMU))
		return usage_error(
			"--wall follows time on every CPU; leave out -C, and use the timer or nmi source");
	return err;
}

struct error *start_recording(struct recorder *recorder, const struct options *options)
{
	struct kprof_config config = {};
	struct error *err = apply_sampling_options(&config, options);
	uint32_t pid = 0;
	int device = -1;

	err = err ?: find_process(options, &pid);
	err = err ?: open_or_load(&device);
	if (err)
		return err;
	err = configure(device, &config, options);
	if (err) {
		close(device);
		return err;
	}
	prepare_process();
	err = recorder_start(recorder, device, &config, pid, &options->search);
	if (err)
		recorder_free(recorder);
	return err;
}
