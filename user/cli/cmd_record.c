// SPDX-License-Identifier: GPL-2.0
/* kprof record: runs a recording until something ends it, and keeps its file up to date. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/input.h"
#include "base/log.h"
#include "capture/device.h"
#include "cli/child.h"
#include "cli/load.h"
#include "cli/recording.h"
#include "cli/series.h"
#include "cli/subcommands.h"
#include "format/saved.h"
#include "capture/kcore.h"

/* The file on disk is never more than ten seconds old, even if writing it takes one. */
#define CHECKPOINT_NS (9 * NS_PER_SECOND)
#define FIRST_CHECKPOINT_NS NS_PER_SECOND

#define LONGEST_SECONDS 1e9
#define NEVER UINT64_MAX

struct session {
	struct recorder recorder;
	struct child child;
	bool saves_code;
	const char *base; /* the -o file */
	char *path; /* the one that is being written */
	int signals;
	bool progress, warned, over;
	bool cut_short; /* by an error */
	bool has_checkpoint;
	uint64_t every_ns;
	uint64_t keep_mb; /* or 0 */

	/* On the kernel's clock. */
	uint64_t started, ends, next_file, next_checkpoint, next_progress, next_look;
};

static void choose_path(struct session *session)
{
	free(session->path);
	session->path = session->every_ns ? series_path(session->base) : xstrdup(session->base);
}

static struct error *pruned(struct session *session, struct error *err)
{
	if (session->keep_mb)
		series_prune(session->base, session->path, session->keep_mb << 20);
	return err;
}

/* The symbols are read afresh, since modules come and go. */
static struct profile whole_profile(struct session *session, bool lines)
{
	struct profile profile = recorder_profile(&session->recorder, lines);
	struct kcore kcore;
	struct error *err = session->saves_code ? kcore_open(&kcore) : NULL;
	size_t missing = 0;

	if (err) {
		log_warning("no code was saved: %s", err->message);
	} else if (session->saves_code) {
		missing = kcore_copy_sampled(&kcore, &profile);
		kcore_close(&kcore);
	}
	if (missing)
		log_note(
			"the code of %zu function%s was not saved, since it is no longer loaded or has no build ID; give annotate its file",
			missing, missing == 1 ? "" : "s");
	error_free(err);
	return profile;
}

static struct error *finish_file(struct session *session)
{
	struct profile profile = whole_profile(session, false);
	struct error *err = saved_write_path(&profile, session->path);

	profile_free(&profile);
	return err;
}

/*
 * The next try may find room, and the samples are still in memory. The first checkpoint reads no
 * symbols, which would be much of a short recording.
 */
static void checkpoint(struct session *session, bool last)
{
	struct recorder *recorder = &session->recorder;
	struct error *err = pruned(session, last ? finish_file(session) :
						   recorder_checkpoint(recorder, session->path,
								       session->has_checkpoint));

	session->has_checkpoint = true;
	if (err && !session->warned)
		log_warning("%s; the recording goes on, and the last checkpoint stays",
			    err->message);
	session->warned = err;
	error_free(err);
}

/* A file of a series that cannot be written is carried over into the next one. */
static void next_file(struct session *session)
{
	checkpoint(session, true);
	if (session->warned)
		return;
	recorder_next_profile(&session->recorder);
	choose_path(session);
}

static void show_progress(const struct session *session, uint64_t now)
{
	fprintf(stderr,
		"\rkprof: recording: %" PRIu64 " s, %" PRIu64 " samples; Ctrl-C ends it\033[K\r",
		(now - session->started) / NS_PER_SECOND, session->recorder.drain.samples);
}

static uint64_t next_drain(const struct session *session)
{
	uint64_t next = recorder_next_drain(&session->recorder);

	next = MIN(next, session->next_file);
	next = MIN(next, session->next_checkpoint);
	return MIN(next, session->next_progress);
}

static struct error *do_what_is_due(struct session *session, uint64_t now)
{
	struct error *err = recorder_drain(&session->recorder);

	if (err)
		return err;
	if (now >= session->next_progress) {
		show_progress(session, now);
		session->next_progress = now + NS_PER_SECOND;
	}
	if (now >= session->next_file) {
		next_file(session);
		while (session->next_file <= now)
			session->next_file += session->every_ns;
	} else if (now >= session->next_checkpoint) {
		checkpoint(session, false);
	} else {
		return NULL;
	}
	session->next_checkpoint = now + CHECKPOINT_NS;
	return NULL;
}

static void take_signals(struct session *session)
{
	struct signalfd_siginfo signal;

	while (read(session->signals, &signal, sizeof(signal)) > 0)
		if (signal.ssi_signo != SIGCHLD || child_reap(&session->child, false))
			session->over = true;
}

static void wait_for_work(struct session *session, uint64_t now)
{
	const struct family *family = &session->recorder.history.family;
	uint64_t until = MIN(next_drain(session), session->ends);
	/* With -p and no command, notice soon enough that the processes have gone. */
	bool watching = family->roots.count && !session->child.argv;

	if (recorder_wait(&session->recorder, session->signals,
			  watching ? MIN(until, session->next_look) : until))
		take_signals(session);
	if (watching && now >= session->next_look) {
		session->over |= family_roots_have_ended(family);
		session->next_look = now + NS_PER_SECOND;
	}
}

static struct error *loop(struct session *session)
{
	while (!session->over) {
		uint64_t now = kernel_clock_ns();
		struct error *err;

		if (now >= session->ends)
			break;
		if (now < next_drain(session)) {
			wait_for_work(session, now);
			continue;
		}
		err = do_what_is_due(session, now);
		if (err)
			return err;
	}
	return device_stop(session->recorder.device) ?: recorder_drain(&session->recorder);
}

/* When the chosen disk is full, another may not be. */
static void rescue(const struct profile *profile)
{
	char *path = xasprintf("%s/kprof-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	int fd = mkstemp(path);
	struct error *err = fd < 0 ? NULL : saved_write(profile, fd, path);

	if (fd >= 0 && (close(fd) || err))
		unlink(path);
	else if (fd >= 0)
		log_note("the whole recording is in %s instead", path);
	error_free(err);
	free(path);
}

static struct error *save(struct session *session)
{
	struct profile profile = whole_profile(session, true);
	struct error *err;

	if (session->cut_short)
		profile.runs.items[0].flags |= RUN_CHECKPOINT;
	err = pruned(session, saved_write_path(&profile, session->path));
	if (session->progress)
		fputs("\033[K", stderr);
	profile.origin = session->path;
	log_audit(&profile, !err && saved_can_replace(session->path) ? IN_BRIEF : IN_FULL);
	warn_of_unseen_locks(NULL, &profile);
	if (profile.runs.items[0].flags & RUN_NARROWED && !profile.samples.count)
		log_warning(
			"no sample fell in those processes or cgroups, or their descendants; record for longer, or see where they wait with --wall");
	if (err)
		rescue(&profile);
	else if (saved_can_replace(session->path))
		log_line("wrote %s; read it with 'kprof explain' or 'kprof report'", session->path);
	profile_free(&profile);
	return err;
}

static void schedule(struct session *session, double seconds)
{
	session->started = kernel_clock_ns();
	session->ends = seconds ? session->started + (uint64_t)(seconds * NS_PER_SECOND) : NEVER;
	session->next_file = session->every_ns ? session->started + session->every_ns : NEVER;
	session->next_checkpoint =
		saved_can_replace(session->path) ? session->started + FIRST_CHECKPOINT_NS : NEVER;
	session->next_progress = session->progress ? session->started : NEVER;
}

/* Whatever goes wrong once sampling has begun, what was counted is still saved. */
static struct error *record(struct session *session, struct options *options, double seconds)
{
	struct error *err = start_recording(&session->recorder, options), *save_err;

	if (err)
		return err;
	err = session->child.pid ? child_release(&session->child) : NULL;
	if (err) {
		options->status = session->child.status;
	} else {
		schedule(session, seconds);
		session->recorder.wants_lines = !session->every_ns;
		session->recorder.planned_ns = session->every_ns	  ?:
						       session->child.pid ? 0 :
									    seconds * NS_PER_SECOND;
		err = loop(session);
		session->cut_short = err;
		options->status = session->child.status;
		child_end(&session->child);
		save_err = recorder_has_profile(&session->recorder) ? save(session) : NULL;
		if (err)
			error_free(save_err);
		err = err ?: save_err;
	}
	recorder_free(&session->recorder);
	return err;
}

static int catch_signals(void)
{
	sigset_t set;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Better refused at the start than missed at the end. */
static struct error *check_kcore(void)
{
	struct kcore kcore;
	struct error *err = kcore_open(&kcore);

	if (!err)
		kcore_close(&kcore);
	return err;
}

static struct error *run(struct options *options)
{
	struct session session = { .base = option(options, OPT_OUTPUT) ?: DEFAULT_FILE,
				   .saves_code = option(options, OPT_KCORE),
				   .progress = isatty(STDERR_FILENO) };
	double seconds = 0, every = 0;
	struct error *err =
		option_number(options, OPT_DURATION, 0.001, LONGEST_SECONDS, &seconds) ?:
			option_number(options, OPT_EVERY, 0.1, LONGEST_SECONDS, &every);

	err = err ?: option_integer(options, OPT_KEEP, 1, UINT32_MAX, &session.keep_mb);
	if (!err && session.keep_mb && !every)
		err = usage_error("--keep-mb bounds a series of files; give --every too");
	if (!err && every && !saved_can_replace(session.base))
		err = usage_error(
			"--every writes a series of files; give -o the start of their names");
	session.every_ns = every * NS_PER_SECOND;
	choose_path(&session);
	err = err ?: saved_check_path(session.path);
	if (!err && session.saves_code)
		err = check_kcore();
	if (!err && options->nr_operands)
		err = child_prepare(&session.child, options->operands, !strcmp(session.base, "-"));
	if (!err) {
		session.signals = catch_signals();
		err = record(&session, options, seconds);
		close(session.signals);
	}
	child_end(&session.child);
	free(session.path);
	return err;
}

const struct subcommand record_command = {
	.name = "record",
	.operands = "[-- COMMAND...]",
	.summary = "Record the whole system, by task and with user code",
	.example = "kprof record -g -- make && kprof report --by process,image",
	.options = { OPT_OUTPUT, OPT_DURATION, OPT_EVERY, OPT_KEEP, OPT_PID, OPT_CGROUP, OPT_STACKS, OPT_UNWIND, OPT_WALL, OPT_WORK,
		     OPT_LOCKS, OPT_SYSCALLS, OPT_ALL, OPT_KCORE,
		     SAMPLING_OPTIONS, OPT_SYMBOLS },
	.help = {
		[OPT_LOCKS] = "time the waits for contended locks, and find their holders",
		[OPT_SYMBOLS] = "look here for user code's debug files; may be repeated",
	},
	.most_operands = SIZE_MAX,
	.takes_command = true,
	.run = run,
};
