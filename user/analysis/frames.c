// SPDX-License-Identifier: GPL-2.0
/* Knows the scheduler's and the locks' functions by how their names begin, less any underscores. */
#include "analysis/frames.h"

#include "base/macros.h"
#include "base/text.h"

static const char *const primitives[] = {
	"traceiter_",
	"trace_sched_switch", /* the compiler need not inline a tracepoint */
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
	"msleep",
	"usleep_range",
	"rt_mutex_schedule",
};

/* A name that ends with a dot is the whole name, with any suffix of the compiler's. */
static const struct {
	const char *prefix;
	enum kprof_lock type; /* that a thread which sleeps there waits for */
} lock_functions[] = {
	{ "traceiter_contention_", KPROF_LOCK_NONE },
	{ "trace_contention_", KPROF_LOCK_NONE },
	{ "raw_spin_lock", KPROF_LOCK_NONE },
	{ "raw_spin_rq_lock", KPROF_LOCK_NONE },
	{ "raw_read_lock", KPROF_LOCK_NONE },
	{ "raw_write_lock", KPROF_LOCK_NONE },
	{ "do_raw_", KPROF_LOCK_NONE },
	{ "queued_", KPROF_LOCK_NONE },
	{ "native_queued_spin_lock", KPROF_LOCK_NONE },
	{ "pv_queued_spin_lock", KPROF_LOCK_NONE },
	{ "kvm_wait", KPROF_LOCK_NONE },
	{ "osq_", KPROF_LOCK_NONE },
	{ "mutex_lock", KPROF_LOCK_MUTEX },
	{ "mutex_spin_on_owner", KPROF_LOCK_MUTEX },
	{ "mutex_optimistic_spin", KPROF_LOCK_MUTEX },
	{ "ww_mutex_lock", KPROF_LOCK_MUTEX },
	{ "rwsem_down_", KPROF_LOCK_RWSEM },
	{ "rwsem_spin_on_owner", KPROF_LOCK_RWSEM },
	{ "rwsem_optimistic_spin", KPROF_LOCK_RWSEM },
	{ "down_read", KPROF_LOCK_RWSEM },
	{ "down_write", KPROF_LOCK_RWSEM },
	{ "down.", KPROF_LOCK_SEMAPHORE },
	{ "down_common", KPROF_LOCK_SEMAPHORE },
	{ "down_interruptible", KPROF_LOCK_SEMAPHORE },
	{ "down_killable", KPROF_LOCK_SEMAPHORE },
	{ "down_timeout", KPROF_LOCK_SEMAPHORE },
	{ "percpu_down_", KPROF_LOCK_PERCPU_RWSEM },
	{ "percpu_rwsem_wait", KPROF_LOCK_PERCPU_RWSEM },
	{ "rt_mutex_", KPROF_LOCK_RT_MUTEX },
	{ "rtlock_", KPROF_LOCK_RT_SPINLOCK },
	{ "rt_spin_lock", KPROF_LOCK_RT_SPINLOCK },
	{ "rwbase_", KPROF_LOCK_RT_RWLOCK },
	{ "rt_read_lock", KPROF_LOCK_RT_RWLOCK },
	{ "rt_write_lock", KPROF_LOCK_RT_RWLOCK },
	{ "lock_sock", KPROF_LOCK_SOCKET },
};

static const struct location *frame_of(const struct profile *profile, uint32_t frame)
{
	return &profile->locations.items[profile->frames.items[frame]];
}

/*
 * NULL unless it has a caller in the kernel, and is a function of the kernel itself. Where spinlocks
 * are inline, a module may have its own copy of one's function.
 */
static const char *name_at(const struct profile *profile, const struct sample *entry, uint32_t i)
{
	const struct location *location, *caller;
	const char *name;

	if (i + 1 >= entry->depth)
		return NULL;
	location = frame_of(profile, entry->frames + i);
	caller = frame_of(profile, entry->frames + i + 1);
	if (location->function == NO_INDEX ||
	    profile->images.items[caller->image].kind >= IMAGE_FILE)
		return NULL;
	name = profile->functions.items[location->function].name;
	if (profile->images.items[location->image].kind != IMAGE_KERNEL &&
	    !starts_with(name, "__raw_"))
		return NULL;
	return name + strspn(name, "_");
}

static bool has_prefix(const char *name, const char *prefix)
{
	size_t length = strlen(prefix);

	return starts_with(name, prefix) ||
	       (prefix[length - 1] == '.' && strlen(name) == length - 1 &&
		starts_with(prefix, name));
}

static bool is_primitive(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(primitives); i++)
		if (starts_with(name, primitives[i]))
			return true;
	return false;
}

uint32_t scheduler_frames(const struct profile *profile, const struct sample *entry)
{
	uint32_t count = 0;

	while (is_primitive(name_at(profile, entry, count)))
		count++;
	return count;
}

static bool is_lock_function(const char *name, enum kprof_lock *type)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(lock_functions); i++) {
		if (*name != *lock_functions[i].prefix ||
		    !has_prefix(name, lock_functions[i].prefix))
			continue;
		*type = *type ?: lock_functions[i].type;
		return true;
	}
	return false;
}

uint32_t lock_frames(const struct profile *profile, const struct sample *entry,
		     enum kprof_lock *type)
{
	enum kprof_lock found = KPROF_LOCK_NONE;
	uint32_t count = 0;

	while (is_lock_function(name_at(profile, entry, count), &found))
		count++;
	if (type)
		*type = found;
	return count;
}
