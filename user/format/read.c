// SPDX-License-Identifier: GPL-2.0
/* Picks the reader for a profile by its content. */
#include "format/read.h"
#include "base/macros.h"

bool looks_like_saved(const char *data, size_t size)
{
	return !memcmp(data, SAVED_MAGIC, MIN(size, SAVED_MAGIC_SIZE));
}

struct error *profile_read(struct profile *profile, const char *data, size_t size,
			   enum byte_order order)
{
	struct error *err;

	if (!size)
		err = error_new(
			"the profile is empty; take it again with 'cat /dev/kprof > FILE', as root");
	else if (looks_like_saved(data, size))
		err = saved_read(profile, data, size);
	else if (looks_like_pprof(data, size))
		err = error_new(
			"this pprof profile was not written by kprof, so it has no runs or audit; open it with 'go tool pprof'");
	else if (looks_like_snapshot(data, size))
		err = snapshot_read(profile, data, size);
	else
		err = classic_read(profile, data, size, order);
	return error_prefix(err, profile->origin);
}
