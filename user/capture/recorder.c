// SPDX-License-Identifier: GPL-2.0
/* Orders a recording's steps, so that every mapping is known before the samples in it. */
#include "capture/recorder.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "capture/bpf.h"
#include "capture/device.h"
#include "capture/procfs.h"
#include "format/read.h"

/* What to let pile up in the module's store: a quarter of its default cap. */
#define DRAIN_BYTES (16 << 20)
#define SHORTEST_DRAIN_NS (100 * NS_PER_MS)

/* Files are closed after a drain. One that keeps a file system busy brings that forward. */
#define LONGEST_DRAIN_NS (10 * NS_PER_SECOND)
#define WATCH_NS NS_PER_SECOND

/* After a burst of events, let the next ones gather. */
#define EVENT_PAUSE_NS (2 * NS_PER_MS)

static void scan(struct recorder *recorder, uint64_t time)
{
	procfs_scan_processes(time, history_note, &recorder->history);
	bpf_scan_programs(time, history_note, &recorder->history);
	family_scan(&recorder->history.family);
}

static uint64_t choose_drain_period(const struct recorder *recorder,
				    const struct kprof_config *config)
{
	uint64_t entry_bytes = config->flags & KPROF_CONFIG_STACKS ? 400 : 100;
	uint64_t bytes_per_second = entry_bytes * config->hz * sysconf(_SC_NPROCESSORS_ONLN);

	if (!recorder->events)
		return SHORTEST_DRAIN_NS;
	return MIN(MAX(DRAIN_BYTES * NS_PER_SECOND / bytes_per_second, SHORTEST_DRAIN_NS),
		   LONGEST_DRAIN_NS);
}

struct error *recorder_start(struct recorder *recorder, int device, struct kprof_config *config,
			     const pid_list *pids, const struct debug_search *search)
{
	struct error *err;

	*recorder = (struct recorder){ .device = device, .history.files.search = *search };
	resolver_init(&recorder->resolver, &recorder->history);
	kernel_clock_sync(device);
	vec_for_each(pid, pids)
		if (!family_add_root(&recorder->history.family, *pid))
			return error_new("process %u has just ended; give one that is running",
					 *pid);

	/* Listen first and then scan, so that nothing falls between the two. */
	err = events_open(&recorder->events);
	files_claim_descriptors(&recorder->history.files);
	if (err) {
		recorder->no_events = xasprintf(
			"there are no perf events (%s), so mappings come from /proc ten times a second; that misses shorter processes, libraries that are unloaded, and BPF programs",
			err->message);
		error_free(err);
	} else {
		scan(recorder, 0);
	}
	recorder->drain_period_ns = choose_drain_period(recorder, config);
	recorder->watched_ns = recorder->drained_ns = kernel_clock_ns();
	return device_record(device, config);
}

void recorder_free(struct recorder *recorder)
{
	close(recorder->device);
	if (recorder->events)
		events_close(recorder->events);
	free(recorder->no_events);
	resolver_free(&recorder->resolver);
	history_free(&recorder->history);
}

/* Returns whether there was any news. */
static bool follow(struct recorder *recorder)
{
	size_t known = recorder->history.pending.count;

	if (!recorder->events)
		return false;
	events_read(recorder->events, history_note, &recorder->history);
	if (recorder->history.lost && recorder->history.doubt_until == UINT64_MAX) {
		recorder->history.doubt_until = kernel_clock_ns();
		scan(recorder, recorder->history.doubt_until);
	}
	return recorder->history.pending.count != known;
}

int recorder_wait(struct recorder *recorder, int fd, uint64_t until)
{
	uint64_t now = kernel_clock_ns();
	bool deaf = now < recorder->deaf_until;
	bool watching = files_need_watching(&recorder->history.files);
	uint64_t wake = MIN(deaf ? recorder->deaf_until : until,
			    watching ? recorder->watched_ns + WATCH_NS : until);
	uint64_t ns = MAX(MIN(wake, until), now) - now;
	struct pollfd fds[] = {
		{ fd, POLLIN, 0 },
		{ recorder->events && !deaf ? events_fd(recorder->events) : -1, POLLIN, 0 },
	};

	ppoll(fds, ARRAY_SIZE(fds), &(struct timespec){ ns / NS_PER_SECOND, ns % NS_PER_SECOND },
	      NULL);
	if (follow(recorder))
		recorder->deaf_until = kernel_clock_ns() + EVENT_PAUSE_NS;
	now = kernel_clock_ns();
	if (watching && now >= recorder->watched_ns + WATCH_NS) {
		recorder->watched_ns = now;
		recorder->drain_soon = files_want_closing(&recorder->history.files);
	}
	return fds[0].revents;
}

uint64_t recorder_next_drain(const struct recorder *recorder)
{
	return recorder->drained_ns + (recorder->drain_soon ? 0 : recorder->drain_period_ns);
}

/* Without events: read each sampled process now, if it still has the name that it had then. */
static void scan_sampled(struct recorder *recorder, const struct profile *snapshot)
{
	struct intern scanned = {};

	for (size_t i = snapshot->tasks.count; i--;) {
		const struct task *task = &snapshot->tasks.items[i];
		struct process_status status;
		size_t known = scanned.keys.count;

		if (task->flags & KPROF_TASK_KERNEL ||
		    intern_bytes(&scanned, &task->pid, sizeof(task->pid)) != known ||
		    !procfs_status(task->pid, &status) || strcmp(status.name, task->process))
			continue;
		procfs_scan_process(task->pid, recorder->drained_ns, history_note,
				    &recorder->history);
		history_advance(&recorder->history, UINT64_MAX);
		history_claim(&recorder->history, task->pid, &snapshot->raw_tasks.items[i]);
	}
	intern_free(&scanned);
	family_scan(&recorder->history.family);
}

/* The caller frees the result. */
static bool *choose_tasks(struct recorder *recorder, const struct profile *snapshot)
{
	bool *wanted = xcalloc(snapshot->tasks.count, sizeof(*wanted));

	for (size_t i = 0; i < snapshot->tasks.count; i++)
		wanted[i] = family_has(&recorder->history.family, snapshot->tasks.items[i].pid,
				       snapshot->raw_tasks.items[i].start_ns);
	return wanted;
}

/* An older module does not count hotplugs, so the events must be asked each time. */
static bool missed_a_cpu(struct recorder *recorder, const struct run *run)
{
	bool unchanged = run->hotplugs && run->hotplugs == recorder->hotplugs;

	recorder->hotplugs = run->hotplugs;
	return !unchanged && events_follow_cpus(recorder->events);
}

static void join(struct recorder *recorder, struct profile *snapshot, uint64_t asked_ns)
{
	uint64_t taken_ns = kernel_clock_ns();
	bool *wanted;

	follow(recorder);
	if (!recorder->events) {
		scan_sampled(recorder, snapshot);
	} else if (missed_a_cpu(recorder, snapshot->runs.items)) {
		history_note(&recorder->history,
			     &(struct event){ .type = EVENT_LOST, .time = recorder->drained_ns });
		follow(recorder);
	}
	history_advance(&recorder->history, taken_ns);

	wanted = recorder->history.family.roots.count ? choose_tasks(recorder, snapshot) : NULL;
	if (wanted)
		snapshot->runs.items[0].flags |= RUN_NARROWED;
	resolver_add(&recorder->resolver, snapshot, wanted);
	free(wanted);
	if (recorder->wants_lines)
		resolver_save_lines(&recorder->resolver);
	files_close_unmapped(&recorder->history.files);
	history_prune(&recorder->history, asked_ns);
	recorder->watched_ns = recorder->drained_ns = asked_ns;
	recorder->drain_soon = false;
}

struct error *recorder_drain(struct recorder *recorder)
{
	uint64_t asked_ns = kernel_clock_ns();
	struct profile snapshot;
	struct input bytes;
	struct error *err;

	/* A file that is unmapped before the snapshot can have no samples after it. */
	follow(recorder);
	history_advance(&recorder->history, asked_ns);
	history_find_unmapped(&recorder->history);
	err = device_drain(recorder->device, &bytes);
	if (err)
		return err;
	profile_init(&snapshot, DEVICE_PATH);
	err = snapshot_read(&snapshot, bytes.data, bytes.size);
	input_free(&bytes);
	if (!err)
		join(recorder, &snapshot, asked_ns);
	profile_free(&snapshot);
	return err;
}

struct profile *recorder_profile(struct recorder *recorder, bool lines)
{
	struct profile *profile = &recorder->resolver.builder.profile;
	struct run *run = profile->runs.items;

	if (recorder->no_events && !run->warnings.count)
		vec_push(&run->warnings, profile_string(profile, recorder->no_events));
	resolver_name(&recorder->resolver, lines);
	return profile;
}

void recorder_next_profile(struct recorder *recorder)
{
	resolver_free(&recorder->resolver);
	resolver_init(&recorder->resolver, &recorder->history);
}
