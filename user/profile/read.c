// SPDX-License-Identifier: GPL-2.0
/* Picks the reader for a profile by its content. */
#include "profile/read.h"

struct error *profile_read(struct profile *profile, const char *data, size_t size,
			   enum byte_order order)
{
	struct error *err;

	if (!size)
		err = error_new(
			"the profile is empty; take it again with 'cat /dev/kprof > FILE', as root");
	else if (looks_like_snapshot(data, size))
		err = snapshot_read(profile, data, size);
	else
		err = classic_read(profile, data, size, order);
	return error_prefix(err, profile->origin);
}
