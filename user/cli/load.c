// SPDX-License-Identifier: GPL-2.0
/* Reads a profile from wherever the user pointed, and says what it was. */
#include "cli/load.h"

#include <fcntl.h>
#include <unistd.h>

#include "analysis/audit.h"
#include "base/input.h"
#include "base/log.h"
#include "capture/device.h"
#include "capture/proc_profile.h"
#include "capture/sysfs.h"
#include "base/alloc.h"
#include "base/text.h"

const char *live_profile_path(void)
{
	if (access(DEVICE_PATH, F_OK) && !access(PROC_PROFILE_PATH, F_OK))
		return PROC_PROFILE_PATH;
	return DEVICE_PATH;
}

static struct error *open_any(const char *path, int *fd)
{
	if (names_device(path))
		return device_open(path, O_RDONLY, fd);
	if (names_proc_profile(path))
		return proc_profile_open(O_RDONLY, fd);
	return input_open(path, fd);
}

struct error *load_profile(struct profile *profile, const char *path, enum byte_order order)
{
	struct input input;
	struct error *err;
	int fd;

	profile_init(profile, input_name(path));
	err = open_any(path, &fd);
	if (err)
		return err;
	profile->live = is_device(fd) || is_proc_profile(fd);
	err = input_read_fd(&input, fd, profile->origin);
	close(fd);
	if (err)
		return err;

	err = profile_read(profile, input.data, input.size, order);
	input_free(&input);
	if (!err && profile->live && profile->format == FORMAT_SNAPSHOT)
		sysfs_describe_images(profile, "");
	return err;
}

void count_missed_periods(struct profile *profile)
{
	if (!stalls_matter(profile))
		return;
	log_note("so that they give the right shares, these counts include the missed periods");
	stalls_spread(profile);
}

static void log_where_details_are(const struct profile *profile)
{
	char *command = xstrdup("kprof status");

	if (profile->stretch.to_ns)
		append(&command, " --time %.3f-%.3f", profile->stretch.from_ns / 1e9,
		       profile->stretch.to_ns / 1e9);
	if (!profile->live)
		append_word(&command, profile->origin);
	log_line("for causes and remedies: %s", command);
	free(command);
}

void log_audit(const struct profile *profile, enum detail detail)
{
	struct audit audit;
	bool cut = false;

	audit_profile(&audit, profile);
	log_line("%s", audit.summary);
	vec_for_each(warning, &audit.warnings) {
		size_t length =
			detail == IN_FULL ? strlen(*warning) : warning_brief_length(*warning);

		log_warning("%.*s", (int)length, *warning);
		cut |= (*warning)[length];
	}
	if (cut)
		log_where_details_are(profile);
	audit_free(&audit);
}
