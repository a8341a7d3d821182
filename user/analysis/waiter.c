// SPDX-License-Identifier: GPL-2.0
/* Every wait ends in the scheduler and a primitive or two. What called those says more. */
#include "analysis/waiter.h"

#include "base/text.h"

#define NS_PER_US 1000

static bool is_primitive(const char *name)
{
	static const char *const prefixes[] = {
		"traceiter_sched_switch",
		"switch_to",
		"schedule",
		"io_schedule",
		"preempt_schedule",
		"cond_resched",
		"dynamic_cond_resched",
		"wait_woken",
		"wait_for_common",
		"wait_for_completion",
		"do_wait_for_common",
		"bit_wait",
		"wait_on_bit",
		"out_of_line_wait_on_bit",
		"mutex_lock",
		"rwsem_down_",
		"down_read",
		"down_write",
		"down_common",
		"rt_mutex_",
		"rtlock_",
		"msleep",
		"usleep_range",
	};

	name += strspn(name, "_");
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name, prefixes[i]))
			return true;
	return false;
}

static const struct location *frame_of(const struct profile *profile, uint32_t frame)
{
	return &profile->locations.items[profile->frames.items[frame]];
}

struct sample trim_to_waiter(const struct profile *profile, const struct sample *whole)
{
	struct sample wait = *whole;

	for (; wait.depth > 1; wait.frames++, wait.depth--) {
		const struct location *location = frame_of(profile, wait.frames);
		const struct location *caller = frame_of(profile, wait.frames + 1);

		if (location->function == NO_INDEX ||
		    profile->images.items[location->image].kind != IMAGE_KERNEL ||
		    profile->images.items[caller->image].kind >= IMAGE_FILE ||
		    !is_primitive(profile->functions.items[location->function].name))
			break;
	}
	if (!(profile->runs.items[wait.run].flags & KPROF_RUN_STACKS))
		wait.depth = MIN(wait.depth, 1);
	return wait;
}

struct series time_off_cpu(const struct profile *profile)
{
	struct series series = { .unit = UNIT_MICROSECONDS };

	vec_for_each(wait, &profile->waits) {
		struct sample entry = trim_to_waiter(profile, wait);

		entry.count = (wait->count + NS_PER_US / 2) / NS_PER_US;
		if (wait->wait >= WAIT_RUNNABLE && entry.count)
			vec_push(&series, entry);
	}
	return series;
}
