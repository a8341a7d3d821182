// SPDX-License-Identifier: GPL-2.0
/* Copies of /proc/profile, and whatever else profile_read() must tell from them. */
#include <inttypes.h>

#include "fuzz.h"
#include "format/read.h"

/* The map covers just the profile's counters. */
static void exercise_with_map(struct profile *profile)
{
	uint64_t start = 1ULL << 60, size = (uint64_t)profile->step * profile->nr_counters;
	char *text = xasprintf("%" PRIx64 " T _stext\n%" PRIx64 " t __pfx_kfree\n"
			       "%" PRIx64 " T kfree\n%" PRIx64 " T _etext\n",
			       start, start + size / 3, start + size / 2, start + size);

	exercise_profile(profile, text);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum byte_order order = 0; order <= BYTE_ORDER_NATIVE; order++) {
		struct profile profile;

		profile_init(&profile, "profile");
		if (accepted(profile_read(&profile, (const char *)data, size, order)))
			exercise_with_map(&profile);
		profile_free(&profile);
	}
	return 0;
}
