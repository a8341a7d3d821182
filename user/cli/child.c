// SPDX-License-Identifier: GPL-2.0
/* Starts a command at a chosen moment, and learns whether its exec worked. */
#include "cli/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128
#define PATIENCE_MS 2000

static _Noreturn void become(char **argv, int gate, int failure, bool stdout_to_stderr)
{
	char go;
	int code;

	if (read(gate, &go, 1) != 1)
		_exit(STATUS_CANNOT_RUN);
	if (stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(argv[0], argv);
	code = errno;
	if (write(failure, &code, sizeof(code)) < 0 || code != ENOENT)
		_exit(STATUS_CANNOT_RUN);
	_exit(STATUS_NOT_FOUND);
}

struct error *child_prepare(struct child *child, char **argv, bool stdout_to_stderr)
{
	int gate[2], failure[2];
	pid_t pid;

	*child = (struct child){ .argv = argv };
	if (pipe2(gate, O_CLOEXEC) || pipe2(failure, O_CLOEXEC) || (pid = fork()) < 0)
		return error_from_errno(errno, "start", argv[0]);
	if (!pid) {
		close(gate[1]);
		become(argv, gate[0], failure[1], stdout_to_stderr);
	}
	close(gate[0]);
	close(failure[1]);
	child->pid = pid;
	child->gate = gate[1];
	child->failure = failure[0];
	return NULL;
}

struct error *child_release(struct child *child)
{
	int code = 0;

	if (write(child->gate, "", 1) != 1 || read(child->failure, &code, sizeof(code)) < 0)
		code = errno;
	close(child->gate);
	close(child->failure);
	if (!code)
		return NULL;
	child_reap(child, true);
	return error_new("cannot run %s: %s; check its name and its permissions", child->argv[0],
			 strerror(code));
}

bool child_reap(struct child *child, bool wait)
{
	int status;

	if (!child->pid || waitpid(child->pid, &status, wait ? 0 : WNOHANG) != child->pid)
		return false;
	child->status =
		WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
	child->pid = 0;
	return true;
}

void child_end(struct child *child)
{
	if (!child->pid || child_reap(child, false))
		return;
	kill(child->pid, SIGTERM);
	for (int ms = 0; ms < PATIENCE_MS && !child_reap(child, false); ms += 10)
		usleep(10000);
	if (child->pid) {
		kill(child->pid, SIGKILL);
		child_reap(child, true);
	}
}
