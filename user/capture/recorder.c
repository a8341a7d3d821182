// SPDX-License-Identifier: GPL-2.0
/* Orders a recording's steps, so that every mapping is known before the samples in it. */
#include "capture/recorder.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "capture/bpf.h"
#include "capture/device.h"
#include "capture/procfs.h"
#include "profile/merge.h"
#include "profile/offsets.h"
#include "profile/settle.h"

/* What to let pile up in the module's store: a quarter of its default cap. */
#define DRAIN_BYTES (16 << 20)
#define SHORTEST_DRAIN_NS (100 * NS_PER_MS)

/* Files are closed after a drain. One that keeps a file system busy brings that forward. */
#define LONGEST_DRAIN_NS (10 * NS_PER_SECOND)
#define WATCH_NS NS_PER_SECOND

/* Each drain ends a slice of time. They come a little early, and take at most a tenth of a CPU. */
#define SLICES_AIMED_AT (LEAST_SLICES + 3)
#define NARROWEST_SLICE_NS (18 * NS_PER_MS)
#define SLICE_OVER_COST 10

/* These cost more than later ones, since all that they meet is new. */
#define FIRST_DRAINS 5

/*
 * After some events, let the next ones gather. Waking costs as much as a process's events, so the
 * pause grows for as long as they keep coming and bring no new file, which might vanish.
 */
#define SHORTEST_PAUSE_NS (2 * NS_PER_MS)
#define LONGEST_PAUSE_NS (50 * NS_PER_MS)

/* Of anonymous mappings and generated code, before those that are not in use are dropped. */
#define MOST_NAMES 16384

#define USE_NEW_MODULE "load the kprof.ko that came with this command"
#define OLDER_MODULE \
	"the module is older than this command, so it does not tell virtual machines or stolen time apart, misnames user code in a time namespace, and costs more; " USE_NEW_MODULE

static void scan(struct recorder *recorder, uint64_t time)
{
	files_begin_batch(&recorder->history.files);
	procfs_scan_processes(time, history_note, &recorder->history);
	bpf_scan_programs(time, history_note, &recorder->history);
	family_scan(&recorder->history.family);
}

static uint64_t choose_drain_period(const struct recorder *recorder,
				    const struct kprof_config *config)
{
	/* Half of what the deepest new stack takes in the store. */
	uint64_t entry_bytes = config->flags & KPROF_CONFIG_KERNEL_STACKS ? 1200 : 100;
	uint64_t bytes_per_second = entry_bytes * config->hz * sysconf(_SC_NPROCESSORS_ONLN);

	if (!recorder->events)
		return SHORTEST_DRAIN_NS;
	return MIN(MAX(DRAIN_BYTES * NS_PER_SECOND / bytes_per_second, SHORTEST_DRAIN_NS),
		   LONGEST_DRAIN_NS);
}

static void warn(struct recorder *recorder, char *warning)
{
	vec_push(&recorder->warnings, warning);
}

/* Where stacks cannot be unwound from copies, the module follows frame pointers. */
static struct error *open_rings(struct recorder *recorder, struct kprof_config *config)
{
	struct error *err = recorder->events ?
				    rings_open(&recorder->drain.unwinder.rings, recorder->device) :
				    NULL;

	if (err ? err->code != ENOTTY && err->code != EOPNOTSUPP : !!recorder->events)
		return err;
	config->flags &= ~KPROF_CONFIG_COPIES;
	if (err && err->code == EOPNOTSUPP)
		warn(recorder,
		     xasprintf(
			     "user stacks need x86-64, arm64 or ARMv7, or frame pointers on i386"));
	else
		warn(recorder,
		     xasprintf(
			     "user stacks follow frame pointers, since %s",
			     !err ? "unwinding needs perf events; use a kernel with CONFIG_PERF_EVENTS" :
				    "the module is older than this command; " USE_NEW_MODULE));
	error_free(err);
	return NULL;
}

/* An older module refuses the flag, and sends each sample whole. */
static struct error *start_module(int device, struct kprof_config *config)
{
	struct error *err;

	config->flags |= KPROF_CONFIG_IDS;
	err = device_record(device, config);
	if (!err || err->code != EINVAL)
		return err;
	error_free(err);
	if (config->flags & (KPROF_CONFIG_WORK | KPROF_CONFIG_LOCKS | KPROF_CONFIG_SYSCALLS))
		return error_new(
			"the module is older than this command, so it has no %s; " USE_NEW_MODULE,
			config->flags & KPROF_CONFIG_WORK  ? "--work" :
			config->flags & KPROF_CONFIG_LOCKS ? "--locks" :
							     "--syscalls");
	config->flags &= ~KPROF_CONFIG_IDS;
	return device_record(device, config);
}

/* Only a snapshot tells. */
static struct error *require_cgroups(struct recorder *recorder)
{
	struct error *err = recorder_drain(recorder);

	if (err || recorder->drain.snapshot.runs.items[0].flags & KPROF_RUN_CGROUPS)
		return err;
	return error_new(
		"the module is older than this command, so it has no --cgroup; " USE_NEW_MODULE);
}

struct error *recorder_start(struct recorder *recorder, int device, struct kprof_config *config,
			     struct targets *targets, const struct debug_search *search)
{
	struct error *err;

	*recorder = (struct recorder){ .device = device, .history.files.search = *search };
	drain_init(&recorder->drain, device, &recorder->history);
	kernel_clock_sync(device);
	recorder->drain.cgroups = targets->cgroups;
	targets->cgroups = (cgroup_list){};
	vec_for_each(pid, &targets->pids)
		if (!family_add_root(&recorder->history.family, *pid))
			return error_new("process %u has just ended; give one that is running",
					 *pid);

	/* Listen first and then scan, so that nothing falls between the two. */
	err = events_open(&recorder->events);
	files_claim_descriptors(&recorder->history.files);
	if (err) {
		warn(recorder,
		     xasprintf(
			     "there are no perf events (%s), so mappings come from /proc ten times a second; that misses shorter processes, libraries that are unloaded, and BPF programs",
			     err->message));
		error_free(err);
	} else {
		scan(recorder, 0);
	}
	recorder->drain_period_ns = choose_drain_period(recorder, config);
	recorder->command = procfs_own_command();

	err = config->flags & KPROF_CONFIG_COPIES ? open_rings(recorder, config) : NULL;
	recorder->tidied_ns = recorder->watched_ns = recorder->drained_ns = kernel_clock_ns();
	err = err ?: start_module(device, config);
	counters_open(&recorder->counters, "");
	return err || !recorder->drain.cgroups.count ? err : require_cgroups(recorder);
}

void recorder_free(struct recorder *recorder)
{
	close(recorder->device);
	if (recorder->events)
		events_close(recorder->events);
	vec_for_each(warning, &recorder->warnings)
		free(*warning);
	vec_free(&recorder->warnings);
	input_free(&recorder->bytes);
	counters_close(&recorder->counters);
	free(recorder->command);
	drain_free(&recorder->drain);
	history_free(&recorder->history);
}

/* Returns whether there was any news. */
static bool follow(struct recorder *recorder)
{
	size_t known = recorder->history.pending.count;

	if (!recorder->events)
		return false;
	files_begin_batch(&recorder->history.files);
	events_read(recorder->events, history_note, &recorder->history);
	if (recorder->history.lost && recorder->history.doubt_until == UINT64_MAX) {
		recorder->history.doubt_until = kernel_clock_ns();
		scan(recorder, recorder->history.doubt_until);
	}
	return recorder->history.pending.count != known;
}

/* Returns whether there was any news. */
static bool follow_and_pause(struct recorder *recorder, uint64_t now)
{
	uint64_t files = recorder->history.files.serials;

	if (!follow(recorder))
		return false;
	if (files != recorder->history.files.serials ||
	    now - recorder->news_ns > 2 * LONGEST_PAUSE_NS)
		recorder->pause_ns = SHORTEST_PAUSE_NS;
	else
		recorder->pause_ns = MIN(recorder->pause_ns * 17 / 16, LONGEST_PAUSE_NS);
	recorder->news_ns = now;
	return true;
}

/* Returns what to poll for events, or -1. */
static int listen_for_events(struct recorder *recorder, uint64_t now)
{
	int fd;

	if (!recorder->events)
		return -1;
	if (now < recorder->news_ns + recorder->pause_ns)
		return events_fd(recorder->events, false);
	fd = events_fd(recorder->events, true);
	return follow_and_pause(recorder, now) ? events_fd(recorder->events, false) : fd;
}

/* Copies are unwound as they come, each after the mappings that came before it. */
static void take_copies(struct recorder *recorder)
{
	struct unwinder *unwinder = &recorder->drain.unwinder;
	uint64_t now;

	rings_mark(&unwinder->rings);
	now = kernel_clock_ns();
	follow(recorder);
	history_advance(&recorder->history, now);
	unwinder_take_copies(unwinder);
	recorder->drain_soon |= unwinder_is_full(unwinder);
}

int recorder_wait(struct recorder *recorder, int fd, uint64_t until)
{
	uint64_t now = kernel_clock_ns();
	struct pollfd fds[] = { { fd, POLLIN, 0 },
				{ listen_for_events(recorder, now), POLLIN, 0 },
				{ recorder->drain.unwinder.rings.count ? recorder->device : -1,
				  POLLIN, 0 } };
	bool watching = files_need_watching(&recorder->history.files);
	uint64_t ns;

	if (now < recorder->news_ns + recorder->pause_ns)
		until = MIN(until, recorder->news_ns + recorder->pause_ns);
	if (watching)
		until = MIN(until, recorder->watched_ns + WATCH_NS);
	ns = MAX(until, now) - now;
	ppoll(fds, ARRAY_SIZE(fds), &(struct timespec){ ns / NS_PER_SECOND, ns % NS_PER_SECOND },
	      NULL);
	now = kernel_clock_ns();
	follow_and_pause(recorder, now);
	if (fds[2].revents)
		take_copies(recorder);
	if (watching && now >= recorder->watched_ns + WATCH_NS) {
		recorder->watched_ns = now;
		recorder->drain_soon |= files_want_closing(&recorder->history.files);
	}
	return fds[0].revents;
}

uint64_t recorder_next_drain(const struct recorder *recorder)
{
	uint64_t length = recorder->drain.resolver.builder.profile.runs.items[0].duration_ns;
	uint64_t slice = MAX(length, recorder->planned_ns) / SLICES_AIMED_AT;

	slice = MAX(slice, NARROWEST_SLICE_NS);
	if (recorder->drain.number > FIRST_DRAINS)
		slice = MAX(slice, SLICE_OVER_COST * recorder->least_cost_ns);
	return recorder->drained_ns +
	       (recorder->drain_soon ? 0 : MIN(slice, recorder->drain_period_ns));
}

/* Without events: read each sampled process now, if it still has the name that it had then. */
static void scan_sampled(struct recorder *recorder, const struct profile *snapshot)
{
	bool *active = drain_active_tasks(&recorder->drain);
	struct intern scanned = {};

	files_begin_batch(&recorder->history.files);
	for (size_t i = snapshot->tasks.count; i--;) {
		const struct task *task = &snapshot->tasks.items[i];
		struct process_status status;
		size_t known = scanned.keys.count;

		if (!active[i] || task->flags & KPROF_TASK_KERNEL ||
		    intern_bytes(&scanned, &task->pid, sizeof(task->pid)) != known ||
		    !procfs_status(task->pid, &status) || strcmp(status.name, task->process))
			continue;
		procfs_scan_process(task->pid, recorder->drained_ns, history_note,
				    &recorder->history);
		history_advance(&recorder->history, UINT64_MAX);
		history_claim(&recorder->history, task->pid, &snapshot->raw_tasks.items[i]);
	}
	intern_free(&scanned);
	free(active);
	family_scan(&recorder->history.family);
}

/* An older module does not count hotplugs, so the events must be asked each time. */
static bool missed_a_cpu(struct recorder *recorder, const struct run *run)
{
	bool unchanged = run->hotplugs && run->hotplugs == recorder->hotplugs;

	recorder->hotplugs = run->hotplugs;
	return !unchanged && events_follow_cpus(recorder->events);
}

static void catch_up_with_mappings(struct recorder *recorder)
{
	const struct profile *snapshot = &recorder->drain.snapshot;
	uint64_t taken_ns;

	rings_mark(&recorder->drain.unwinder.rings);
	taken_ns = kernel_clock_ns();
	follow(recorder);
	if (!recorder->events) {
		scan_sampled(recorder, snapshot);
	} else if (missed_a_cpu(recorder, snapshot->runs.items)) {
		history_note(&recorder->history,
			     &(struct event){ .type = EVENT_LOST, .time = recorder->drained_ns });
		follow(recorder);
	}
	history_advance(&recorder->history, taken_ns);
}

/* Lets go of all that no sample after that time can need. */
static void tidy(struct recorder *recorder, uint64_t time)
{
	struct user_code *code = &recorder->drain.resolver.code;
	struct history *history = &recorder->history;

	user_code_name_closing(code, recorder->wants_lines);
	files_close_unmapped(&history->files);
	jit_maps_prune(&history->files.jit_maps, &history->files.spare_fds);
	history_prune(history, time);
	if (files_want_sweeping(&history->files) || history->names.keys.count > MOST_NAMES) {
		history_mark_files(history);
		user_code_forget_unused(code);
		files_sweep(&history->files);
	}
	drain_bound(&recorder->drain, RECORDER_BOUND_MIB * MIB);
	recorder->watched_ns = recorder->tidied_ns = time;
}

static struct profile *profile_of(struct recorder *recorder)
{
	return &recorder->drain.resolver.builder.profile;
}

static void describe_run(struct recorder *recorder)
{
	struct profile *profile = profile_of(recorder);
	struct run *run = profile->runs.items;

	if (recorder->history.family.roots.count || recorder->drain.cgroups.count)
		run->flags |= RUN_NARROWED;
	if (*run->command)
		return;
	run->command = profile_string(profile, recorder->command);
	vec_for_each(warning, &recorder->warnings)
		vec_push(&run->warnings, profile_string(profile, *warning));
	if (!(run->flags & KPROF_RUN_STALLS))
		vec_push(&run->warnings, profile_string(profile, OLDER_MODULE));
}

struct error *recorder_drain(struct recorder *recorder)
{
	uint64_t asked_ns = kernel_clock_ns(), cost_ns;
	bool tidying =
		recorder->drain_soon || asked_ns - recorder->tidied_ns >= recorder->drain_period_ns;
	struct builder *builder = &recorder->drain.resolver.builder;
	struct error *err;

	/* A file that is unmapped before the snapshot can have no samples after it. */
	if (tidying) {
		follow(recorder);
		history_advance(&recorder->history, asked_ns);
		history_find_unmapped(&recorder->history);
	}
	err = device_drain(recorder->device, &recorder->bytes) ?:
		      drain_read(&recorder->drain, &recorder->bytes);
	if (err)
		return err;
	counters_read(&recorder->counters, builder);
	catch_up_with_mappings(recorder);
	drain_add(&recorder->drain);
	builder_end_slice(builder);
	describe_run(recorder);
	cost_ns = kernel_clock_ns() - asked_ns;
	recorder->least_cost_ns = MIN(recorder->least_cost_ns ?: cost_ns, cost_ns);
	if (tidying)
		tidy(recorder, asked_ns);
	recorder->drained_ns = asked_ns;
	recorder->drain_soon = false;
	return NULL;
}

struct profile recorder_profile(struct recorder *recorder, bool lines)
{
	struct profile copy;

	user_code_name(&recorder->drain.resolver.code, lines);
	profile_init(&copy, profile_of(recorder)->origin);
	copy.format = FORMAT_SAVED;
	profile_append(&copy, profile_of(recorder));
	profile_apply_offsets(&copy);
	profile_find_roots(&copy);
	profile_settle_waits(&copy);
	profile_tidy_slices(&copy);
	return copy;
}

void recorder_mark(struct recorder *recorder)
{
	struct run *run = profile_of(recorder)->runs.items;

	run->mark_ns = run->duration_ns;
}

struct error *recorder_checkpoint(struct recorder *recorder, const char *path, bool names)
{
	struct resolver *resolver = &recorder->drain.resolver;
	struct run *run = profile_of(recorder)->runs.items;
	struct error *err;

	if (names)
		user_code_name(&resolver->code, false);
	run->flags |= RUN_CHECKPOINT;
	err = checkpoint_write(&resolver->checkpoint, &resolver->builder, path);
	run->flags &= ~RUN_CHECKPOINT;

	/* Names that came later would be amendments, which pprof does not see. */
	if (!names)
		checkpoint_reset(&resolver->checkpoint);
	return err;
}

bool recorder_has_profile(const struct recorder *recorder)
{
	return recorder->drain.resolver.builder.profile.runs.items[0].word_size;
}

void recorder_next_profile(struct recorder *recorder)
{
	drain_next_profile(&recorder->drain);
}
