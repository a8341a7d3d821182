// SPDX-License-Identifier: GPL-2.0
/* Trims waits to what asked for them, and tells the idle from the held up. */
#include "analysis/waiter.h"

#include "analysis/frames.h"
#include "base/alloc.h"
#include "base/macros.h"
#include "profile/lengths.h"

#define NS_PER_US 1000

static void drop_frames(struct sample *wait, uint32_t count)
{
	wait->frames += count;
	wait->depth -= count;
}

struct sample trim_to_waiter(const struct profile *profile, const struct sample *whole)
{
	struct sample wait = *whole;
	enum kprof_lock type;
	uint32_t in_lock;

	drop_frames(&wait, scheduler_frames(profile, &wait));
	in_lock = lock_frames(profile, &wait, &type);
	wait.flags = wait.flags % (1 << SAMPLE_LOCK_SHIFT) | type << SAMPLE_LOCK_SHIFT;
	if (!(profile->runs.items[wait.run].flags & KPROF_RUN_STACKS)) {
		drop_frames(&wait, in_lock);
		wait.depth = MIN(wait.depth, 1);
	}
	return wait;
}

/* In the unit of waiting_time(); 0 if it has no place there. A wait that ended always has one. */
static uint64_t time_waited(const struct profile *profile, const struct sample *wait)
{
	if (wait->wait == WAIT_LOCK)
		return wait->count;
	if (wait->wait < WAIT_RUNNABLE)
		return 0;
	return (wait->count + NS_PER_US / 2) / NS_PER_US ?: !!lengths_of(profile, wait)->count;
}

struct series waiting_time(const struct profile *profile, enum series_id id)
{
	struct series series = { .unit = id == SERIES_LOCKS ? UNIT_NANOSECONDS :
							      UNIT_MICROSECONDS };

	vec_for_each(wait, &profile->series[id]) {
		struct sample entry = trim_to_waiter(profile, wait);

		entry.count = time_waited(profile, wait);
		if (entry.count)
			vec_push(&series, entry);
	}
	return series;
}

uint32_t *waiting_indices(const struct profile *profile, enum series_id id)
{
	uint32_t *indices = no_indices(profile->series[id].count), count = 0;

	for (size_t i = 0; i < profile->series[id].count; i++)
		if (time_waited(profile, &profile->series[id].items[i]))
			indices[i] = count++;
	return indices;
}

static void note_run(bool *idle, const struct profile *profile, uint32_t task)
{
	if (task != NO_INDEX)
		idle[task] = profile->tasks.items[task].flags & (KPROF_TASK_KERNEL | TASK_RECORDER);
}

bool *find_idle_tasks(const struct profile *profile)
{
	bool *idle = xcalloc(profile->tasks.count, sizeof(*idle));

	if (!profile->waits.count)
		return idle;
	memset(idle, true, profile->tasks.count * sizeof(*idle));
	vec_for_each(sample, &profile->samples)
		note_run(idle, profile, sample->task);
	vec_for_each(wait, &profile->waits)
		if (wait->wait == WAIT_RUNNING)
			note_run(idle, profile, wait->task);
	return idle;
}
