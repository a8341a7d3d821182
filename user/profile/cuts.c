// SPDX-License-Identifier: GPL-2.0
/* Names the causes, and finds the chains of frame pointers that ended only where a program starts. */
#include "profile/cuts.h"

#include <string.h>

#include "base/macros.h"
#include "profile/profile.h"

/* The C library calls main() from up to this many frames, which may have no names. */
#define START_FRAMES 3

const char *cut_name(enum cut cut)
{
	static const char *const names[NR_CUTS] = {
		[CUT_NONE] = "kernel",
		[CUT_BEHIND] = "no_copy",
		[CUT_MEMORY] = "memory",
		[CUT_NO_RULE] = "no_table",
		[CUT_UNMAPPED] = "unmapped",
		[CUT_DEEP] = "too_deep",
		[CUT_FRAME_POINTER] = "frame_pointer",
		[CUT_ASLEEP] = "asleep",
	};

	return names[cut];
}

static const char *user_function(const struct profile *profile, uint32_t frame)
{
	const struct location *location = &profile->locations.items[profile->frames.items[frame]];

	if (location->function == NO_INDEX ||
	    profile->images.items[location->image].kind != IMAGE_FILE)
		return "";
	return profile->functions.items[location->function].name;
}

static bool reaches_a_root(const struct profile *profile, uint32_t frames, uint32_t depth)
{
	static const char *const roots[] = { "main",
					     "start_thread",
					     "__libc_start_call_main",
					     "__libc_start_main",
					     "runtime.goexit",
					     "runtime.goexit.abi0" };

	for (uint32_t i = depth - MIN(depth, START_FRAMES + 1U); i < depth; i++)
		for (size_t root = 0; root < ARRAY_SIZE(roots); root++)
			if (!strcmp(user_function(profile, frames + i), roots[root]))
				return true;
	return false;
}

#define find_roots(profile, entries)                                      \
	vec_for_each(entry, entries)                                      \
		if (cut_of(entry->flags) == CUT_FRAME_POINTER &&          \
		    !(entry->flags & SAMPLE_SHORTENED) &&                 \
		    reaches_a_root(profile, entry->frames, entry->depth)) \
	entry->flags &= ~SAMPLE_CUT_BITS

void profile_find_roots(struct profile *profile)
{
	find_roots(profile, &profile->samples);
	find_roots(profile, &profile->waits);
	find_roots(profile, &profile->locks);
	find_roots(profile, &profile->latencies);
}
