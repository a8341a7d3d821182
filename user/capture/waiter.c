// SPDX-License-Identifier: GPL-2.0
/* Every wait ends in the scheduler and a primitive or two. What called those says more. */
#include "capture/waiter.h"

#include "base/text.h"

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

static const struct location *frame_of(const struct profile *snapshot, uint32_t frame)
{
	return &snapshot->locations.items[snapshot->frames.items[frame]];
}

void trim_to_waiter(const struct profile *snapshot, struct sample *wait)
{
	for (; wait->depth > 1; wait->frames++, wait->depth--) {
		const struct location *location = frame_of(snapshot, wait->frames);
		const struct location *caller = frame_of(snapshot, wait->frames + 1);

		if (location->function == NO_INDEX ||
		    snapshot->images.items[location->image].kind != IMAGE_KERNEL ||
		    snapshot->images.items[caller->image].kind == IMAGE_UNMAPPED ||
		    !is_primitive(snapshot->functions.items[location->function].name))
			break;
	}
	if (!(snapshot->runs.items[0].flags & KPROF_RUN_STACKS))
		wait->depth = MIN(wait->depth, 1);
}
