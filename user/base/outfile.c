// SPDX-License-Identifier: GPL-2.0
/* Puts a private file in its place, so that the file there is always whole. */
#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/alloc.h"

#define MAX_LINKS 40
#define TEMPORARY_PREFIX ".kprof-"

/* Where a path leads. The strings are NULL if it is written in place. */
struct target {
	char *path;
	char *folder;
};

static struct error *write_failed(int code, const char *name)
{
	if (code == EFBIG || code == EDQUOT)
		return error_with_code(code,
				       "cannot write %s: %s; raise the limit, or write elsewhere",
				       name, strerror(code));
	return code ? error_from_errno(code, "write", name) : NULL;
}

/* Returns 0 or an errno value, as do the other functions here that return int. */
static int write_all(int fd, const struct contents *bytes)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN }, old;
	size_t done = 0;
	int code = 0;

	/* A limit on the size of files would kill the process before it could clean up. */
	sigaction(SIGXFSZ, &ignore, &old);
	while (!code && done < bytes->size) {
		ssize_t written = write(fd, (const char *)bytes->data + done, bytes->size - done);

		if (written >= 0)
			done += written;
		else if (errno != EINTR)
			code = errno;
	}
	sigaction(SIGXFSZ, &old, NULL);
	return code;
}

static struct error *refuse_terminal(int fd, const char *name)
{
	if (!isatty(fd))
		return NULL;
	return error_new(
		"%s is a terminal, and a profile is binary; name a file with -o, or use a pipe",
		name);
}

struct error *outfile_write_fd(int fd, const char *name, const struct contents *bytes)
{
	return (bytes->binary ? refuse_terminal(fd, name) : NULL) ?:
		       write_failed(write_all(fd, bytes), name);
}

static void target_free(struct target *target)
{
	free(target->path);
	free(target->folder);
	*target = (struct target){};
}

/* Takes over the path. The folder ends with a slash. */
static void target_set(struct target *target, char *path)
{
	const char *slash = strrchr(path, '/');

	target_free(target);
	target->path = path;
	target->folder = slash ? xasprintf("%.*s", (int)(slash + 1 - path), path) : xstrdup("./");
}

/* realpath() would not do: the last link may lead to a file that is yet to be made. */
static int follow_links(struct target *target)
{
	for (int i = 0; i < MAX_LINKS; i++) {
		char link[PATH_MAX];
		ssize_t size = readlink(target->path, link, sizeof(link) - 1);
		struct statfs fs;

		if (size < 0)
			return errno == EINVAL || errno == ENOENT ? 0 : errno;
		/* /dev/stdout and the like stand for an open file, not for a name. */
		if (!statfs(target->folder, &fs) && fs.f_type == PROC_SUPER_MAGIC) {
			target_free(target);
			return 0;
		}
		link[size] = '\0';
		target_set(target, xasprintf("%s%s", *link == '/' ? "" : target->folder, link));
	}
	return ELOOP;
}

/* The caller frees the target, after a failure too. */
static int find_target(struct target *target, const char *path)
{
	struct stat status;

	*target = (struct target){};
	if (!strcmp(path, "-"))
		return 0;
	/* This also lets the kernel refuse a link that fs.protected_symlinks forbids. */
	if (stat(path, &status)) {
		if (errno != ENOENT || !*path)
			return errno;
	} else if (!S_ISREG(status.st_mode)) {
		return S_ISDIR(status.st_mode) ? EISDIR : 0;
	}
	target_set(target, xstrdup(path));
	return follow_links(target);
}

static int fill(int fd, const struct contents *bytes)
{
	return write_all(fd, bytes) ?: fsync(fd) ? errno : 0;
}

/*
 * The file gets a name only once it is whole, so a kill while writing leaves nothing.
 * *name stays NULL, with no error, without O_TMPFILE or /proc.
 */
static int write_unnamed(const char *folder, const struct contents *bytes, char **name)
{
	int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600), code;
	char self[32];

	if (fd < 0)
		return 0;
	code = fill(fd, bytes);
	*name = xasprintf("%s" TEMPORARY_PREFIX "%d", folder, getpid());
	snprintf(self, sizeof(self), "/proc/self/fd/%d", fd);
	if (code || linkat(AT_FDCWD, self, AT_FDCWD, *name, AT_SYMLINK_FOLLOW)) {
		free(*name);
		*name = NULL;
	}
	close(fd);
	return code;
}

/* *name is set if a file was made, after a failure too. */
static int write_named(const char *folder, const struct contents *bytes, char **name)
{
	char *pattern = xasprintf("%s" TEMPORARY_PREFIX "XXXXXX", folder);
	int fd = mkostemp(pattern, O_CLOEXEC), code;

	if (fd < 0) {
		code = errno;
		free(pattern);
		return code;
	}
	*name = pattern;
	code = fill(fd, bytes);
	close(fd);
	return code;
}

static int replace(const struct target *target, const struct contents *bytes)
{
	char *temporary = NULL;
	int code = write_unnamed(target->folder, bytes, &temporary);

	if (!code && !temporary)
		code = write_named(target->folder, bytes, &temporary);
	if (!code && rename(temporary, target->path))
		code = errno;
	if (code && temporary)
		unlink(temporary);
	free(temporary);
	return code;
}

static struct error *write_in_place(const char *path, const struct contents *bytes)
{
	struct error *err;
	int fd;

	if (!strcmp(path, "-"))
		return outfile_write_fd(STDOUT_FILENO, "standard output", bytes);
	do
		fd = open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC);
	while (fd < 0 && errno == EINTR);
	if (fd < 0)
		return write_failed(errno, path);
	err = outfile_write_fd(fd, path, bytes);
	close(fd);
	return err;
}

struct error *outfile_write(const char *path, const struct contents *bytes)
{
	struct target target;
	struct error *err = write_failed(find_target(&target, path), path);

	if (!err && !target.path)
		err = write_in_place(path, bytes);
	else if (!err)
		err = write_failed(replace(&target, bytes), path);
	target_free(&target);
	return err;
}

struct error *outfile_append(const char *path, const struct stat *expected,
			     const struct contents *bytes)
{
	int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), code = ESTALE;
	struct stat now;

	if (fd < 0)
		return error_with_code(ESTALE, "%s has gone", path);
	if (!fstat(fd, &now) && now.st_dev == expected->st_dev && now.st_ino == expected->st_ino &&
	    now.st_size == expected->st_size) {
		code = fill(fd, bytes);
		if (code && ftruncate(fd, now.st_size))
			code = errno;
	}
	close(fd);
	return write_failed(code, path);
}

bool outfile_can_replace(const char *path)
{
	struct target target;
	bool replaces = !find_target(&target, path) && target.path;

	target_free(&target);
	return replaces;
}

static struct error *check_in_place(const char *path)
{
	struct stat status;
	struct error *err;
	int fd;

	if (!strcmp(path, "-"))
		return refuse_terminal(STDOUT_FILENO, "standard output");
	/* Opening a pipe and closing it again would tell its reader that the data has ended. */
	if (stat(path, &status) || !S_ISCHR(status.st_mode))
		return write_failed(faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) ? errno : 0, path);
	fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return write_failed(errno, path);
	err = refuse_terminal(fd, path);
	close(fd);
	return err;
}

struct error *outfile_check_binary(const char *path)
{
	struct target target;
	struct error *err = write_failed(find_target(&target, path), path);

	if (!err && !target.path)
		err = check_in_place(path);
	else if (!err && faccessat(AT_FDCWD, target.folder, W_OK | X_OK, AT_EACCESS))
		err = write_failed(errno, path);
	target_free(&target);
	return err;
}
