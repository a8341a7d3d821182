// SPDX-License-Identifier: GPL-2.0
/* Gets the device, the settings and this process ready for a recording. */
#include "cli/recording.h"

#include <ctype.h>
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

/* Each -p has a number, or several with commas between. A thread stands for its process. */
static struct error *find_processes(const struct options *options, pid_list *pids)
{
	vec_for_each(list, &options->values[OPT_PID]) {
		for (char *at = (char *)*list;; at++) {
			unsigned long given =
				isdigit((unsigned char)*at) ? strtoul(at, &at, 10) : 0;
			struct process_status status;

			if (!given || given > INT32_MAX || (*at && *at != ','))
				return usage_error(
					"--pid cannot be '%s'; give a whole number from 1 to %d, or several with commas between",
					*list, INT32_MAX);
			if (!procfs_status(given, &status))
				return error_new(
					"there is no process %lu; give the number of one that is running",
					given);
			vec_push(pids, status.process);
			if (!*at)
				break;
		}
	}
	return NULL;
}

/* Files stay open while they are mapped. */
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

static bool wants_stacks(const struct options *options)
{
	return option(options, OPT_STACKS) || option(options, OPT_ALL);
}

static struct error *check_unwinding(const struct options *options)
{
	const char *how = option(options, OPT_UNWIND);

	if (how && strcmp(how, "cfi") && strcmp(how, "fp"))
		return usage_error("--unwind cannot be '%s'; give cfi or fp", how);
	return how && !wants_stacks(options) ? usage_error("--unwind is for stacks; add -g") : NULL;
}

/* The source and the rate are the load-time run's, unless the flags say otherwise. */
static struct error *configure(int device, struct kprof_config *config,
			       const struct options *options)
{
	static const struct {
		enum option_id option;
		uint32_t flag;
	} flags[] = {
		{ OPT_STACKS, KPROF_CONFIG_STACKS },	 { OPT_WALL, KPROF_CONFIG_WALL },
		{ OPT_WORK, KPROF_CONFIG_WORK },	 { OPT_LOCKS, KPROF_CONFIG_LOCKS },
		{ OPT_SYSCALLS, KPROF_CONFIG_SYSCALLS },
	};
	struct error *err = device_get_config(device, config);

	memset(config->cpus, 0xff, sizeof(config->cpus));
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (option(options, flags[i].option) || option(options, OPT_ALL))
			config->flags |= flags[i].flag;
	if (wants_stacks(options) && strcmp(option(options, OPT_UNWIND) ?: "cfi", "fp"))
		config->flags |= KPROF_CONFIG_COPIES;
	err = err ?: apply_sampling_options(config, options);
	if (!err && config->flags & KPROF_CONFIG_WALL &&
	    (option(options, OPT_CPUS) || config->source == KPROF_SOURCE_PMU))
		return usage_error(
			"%s follows time on every CPU; leave out -C, and use the timer or nmi source",
			option(options, OPT_WALL) ? "--wall" : "--all has --wall, which");
	return err;
}

/* Takes the device over. */
static struct error *start_on(struct recorder *recorder, int device, struct targets *targets,
			      const struct options *options)
{
	struct kprof_config config;
	struct error *err = configure(device, &config, options);

	if (err) {
		close(device);
		return err;
	}
	prepare_process();
	err = recorder_start(recorder, device, &config, targets, &options->search);
	if (err)
		recorder_free(recorder);
	return err;
}

struct error *start_recording(struct recorder *recorder, const struct options *options)
{
	struct kprof_config trial = {};
	struct error *err = apply_sampling_options(&trial, options);
	struct targets targets = {};
	int device = -1;

	err = err ?: check_unwinding(options);
	err = err ?: find_processes(options, &targets.pids);
	vec_for_each(path, &options->values[OPT_CGROUP])
		err = err ?: cgroups_add(&targets.cgroups, *path);
	err = err ?: open_or_load(&device);
	err = err ?: start_on(recorder, device, &targets, options);
	vec_free(&targets.pids);
	cgroups_free(&targets.cgroups);
	return err;
}
